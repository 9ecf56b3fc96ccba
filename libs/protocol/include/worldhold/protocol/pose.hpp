#pragma once

#include <cstdint>

#include "worldhold/motion/body.hpp"

namespace worldhold::protocol {

inline constexpr int fine_bits = 5;
inline constexpr std::int32_t fine_per_metre = 1 << fine_bits;

/// In steps of 1/32 m, in which the whole world fits 32 bits.
using FinePos = GridPos<-fine_bits>;

constexpr FinePos fine_of(const Position& p) {
  constexpr int shift = unit_bits - fine_bits;
  return {static_cast<std::int32_t>(p.x >> shift), static_cast<std::int32_t>(p.y >> shift),
          static_cast<std::int32_t>(p.z >> shift)};
}

/// Whether both lie in one step of a grid that is 2^step_bits times as coarse.
constexpr bool same_step(FinePos a, FinePos b, int step_bits) {
  return ((a.x ^ b.x) | (a.y ^ b.y) | (a.z ^ b.z)) >> step_bits == 0;
}

/// An entity as others see it, at the finest.
struct Pose {
  static constexpr int yaw_bits = 7;
  static constexpr int pitch_bits = 4;

  FinePos pos;
  std::uint8_t yaw = 0;
  std::int8_t pitch = 0;  // -7 to 7, for straight down to straight up.
  bool operator==(const Pose&) const = default;
};

constexpr Pose pose_of(const Position& feet, Look look) {
  const int pitch = std::clamp<int>(look.pitch, -16384, 16384);
  return {fine_of(feet), static_cast<std::uint8_t>(look.yaw >> (16 - Pose::yaw_bits)),
          static_cast<std::int8_t>((pitch * 7 + 8192) >> 14)};
}

/// The number of `bits` bits whose top bit is its sign.
constexpr std::int32_t sign_extend(std::uint32_t value, int bits) {
  return static_cast<std::int32_t>(value << (32 - bits)) >> (32 - bits);
}

}  // namespace worldhold::protocol
