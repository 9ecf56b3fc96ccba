#pragma once

#include <map>

#include "worldhold/base/bytes.hpp"
#include "worldhold/base/random.hpp"
#include "worldhold/base/time.hpp"

namespace worldhold::testing {

struct LinkFaults {
  double loss_percent = 0;
  double duplicate_percent = 0;
  Duration delay{};
  Duration jitter{};                  // Up to this much more, which also reorders.
  std::uint32_t bits_per_second = 0;  // Unless 0, with headers. What would queue for over a second is lost.
};

/// One direction of a seeded network, on the caller's clock.
class FaultyLink {
 public:
  explicit FaultyLink(std::uint64_t seed) : random_(seed) {}

  void send(Bytes bytes, Instant now) {
    bytes_sent += bytes.size();
    largest = std::max(largest, bytes.size());
    if (faults.bits_per_second != 0) {
      constexpr std::size_t header_bytes = 48;
      if (busy_until_ > now + std::chrono::seconds(1)) return;
      now = busy_until_ = std::max(busy_until_, now) +
                          Duration(std::chrono::seconds(8)) * (bytes.size() + header_bytes) / faults.bits_per_second;
    }
    for (int copies = random_.percent(faults.duplicate_percent) ? 2 : 1; copies > 0; --copies) {
      if (random_.percent(faults.loss_percent)) continue;
      flying_.emplace(now + faults.delay + faults.jitter * random_.below(1000) / 1000,
                      Buffer(bytes.begin(), bytes.end()));
    }
  }

  template <class Take>
  void deliver(Instant now, Take&& take) {
    while (!flying_.empty() && flying_.begin()->first <= now) take(Bytes(flying_.extract(flying_.begin()).mapped()));
  }

  void cut() { flying_.clear(); }

  LinkFaults faults;
  std::uint64_t bytes_sent = 0;
  std::size_t largest = 0;

 private:
  Random random_;
  Instant busy_until_;
  std::multimap<Instant, Buffer> flying_;
};

}  // namespace worldhold::testing
