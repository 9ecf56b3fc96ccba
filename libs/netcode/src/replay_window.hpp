#pragma once

#include <bitset>
#include <cstdint>

namespace worldhold::netcode {

/// Which of the newest sequence numbers have arrived. Older ones all count as seen.
class ReplayWindow {
 public:
  static constexpr std::uint64_t size = 256;

  bool seen(std::uint64_t sequence) const {
    return sequence <= newest_ && (newest_ - sequence >= size || arrived_[sequence % size]);
  }

  /// Only for a packet that is authentic, and was not seen.
  void add(std::uint64_t sequence) {
    if (sequence > newest_ && sequence - newest_ >= size) {
      arrived_.reset();
      newest_ = sequence;
    }
    while (newest_ < sequence) arrived_[++newest_ % size] = false;
    arrived_[sequence % size] = true;
  }

 private:
  std::uint64_t newest_ = 0;
  std::bitset<size> arrived_;
};

}  // namespace worldhold::netcode
