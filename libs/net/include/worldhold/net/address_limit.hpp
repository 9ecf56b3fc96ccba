#pragma once

#include <mutex>

#include "worldhold/base/datagram.hpp"
#include "worldhold/base/hash_map.hpp"
#include "worldhold/base/time.hpp"

namespace worldhold::net {

/// How often each peer may do something. An IPv6 network of 64 bits counts as one. Any thread may call it.
class AddressLimit {
 public:
  /// `count` in each `period`, and all of those at once. 0 is no limit.
  AddressLimit(std::uint32_t count, Duration period)
      : cost_(count == 0 ? Duration() : period / count), period_(period) {}

  bool admits(Address peer, Instant now);

 private:
  const Duration cost_, period_;
  std::mutex mutex_;
  HashMap<Address, Instant> paid_until_;
  Instant swept_;
};

}  // namespace worldhold::net
