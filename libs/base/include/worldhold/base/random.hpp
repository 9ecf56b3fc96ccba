#pragma once

#include <cstdint>

namespace worldhold {

/// SplitMix64's finaliser: every input bit reaches every output bit.
constexpr std::uint64_t mix_bits(std::uint64_t value) {
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
  value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
  return value ^ (value >> 31);
}

/// Seeded numbers that are the same on every platform, which the standard distributions are not. Not for secrets.
class Random {
 public:
  explicit constexpr Random(std::uint64_t seed) : state_(mix_bits(seed)) {}

  constexpr std::uint64_t next() { return mix_bits(state_ += 0x9e3779b97f4a7c15); }
  /// From 0 to bound - 1.
  constexpr std::uint32_t below(std::uint32_t bound) {
    return static_cast<std::uint32_t>(((next() >> 32) * bound) >> 32);
  }
  /// Both ends included.
  constexpr std::int32_t between(std::int32_t least, std::int32_t most) {
    return least + static_cast<std::int32_t>(below(static_cast<std::uint32_t>(most - least + 1)));
  }
  constexpr bool percent(double chance) { return below(1'000'000) < chance * 10'000; }

 private:
  std::uint64_t state_;
};

}  // namespace worldhold
