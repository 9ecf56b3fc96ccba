#pragma once

#include <cstdint>

#include "worldhold/voxel/coords.hpp"

// Movement is fixed-point, so that it is the same on every machine, and at the world's edge as at its origin.
namespace worldhold {

inline constexpr int unit_bits = 10;
inline constexpr std::int32_t units_per_metre = 1 << unit_bits;

/// In units of 1/1024 m.
struct Position {
  std::int64_t x = 0, y = 0, z = 0;
  bool operator==(const Position&) const = default;
  constexpr Position operator+(const Position& other) const { return {x + other.x, y + other.y, z + other.z}; }
  constexpr Position operator-(const Position& other) const { return {x - other.x, y - other.y, z - other.z}; }
};

/// In units a tick.
struct Velocity {
  std::int16_t x = 0, y = 0, z = 0;
  bool operator==(const Velocity&) const = default;
};

constexpr VoxelPos voxel_of(Position p) {
  return {static_cast<std::int32_t>(p.x >> unit_bits), static_cast<std::int32_t>(p.y >> unit_bits),
          static_cast<std::int32_t>(p.z >> unit_bits)};
}

/// The middle of the voxel's floor.
constexpr Position standing_in(VoxelPos p) {
  return {(std::int64_t{p.x} << unit_bits) + units_per_metre / 2, std::int64_t{p.y} << unit_bits,
          (std::int64_t{p.z} << unit_bits) + units_per_metre / 2};
}

/// The nearest place with room for a body inside the world.
constexpr Position kept_in_world(Position p) {
  constexpr std::int64_t limit = std::int64_t{world_limit - 2} << unit_bits;
  return {std::clamp(p.x, -limit, limit), std::clamp(p.y, -limit, limit), std::clamp(p.z, -limit, limit)};
}

inline constexpr std::int32_t body_half_width = 307;  // 0.6 m across
inline constexpr std::int32_t body_height = 1843;     // 1.8 m
inline constexpr std::int32_t eye_height = 1659;      // 1.62 m

struct Body {
  Position feet;
  Velocity velocity;
  bool on_ground = false;
  bool carried = false;  // It rides on another entity, and does not move by itself.
  bool operator==(const Body&) const = default;
};

/// The voxels that a body touches.
constexpr VoxelBox voxels_of(const Position& feet) {
  return {voxel_of({feet.x - body_half_width, feet.y, feet.z - body_half_width}),
          voxel_of({feet.x + body_half_width - 1, feet.y + body_height - 1, feet.z + body_half_width - 1})};
}

/// Where a player looks. Yaw 0 faces -z and 16384 faces -x; pitch 16384 is straight up.
struct Look {
  std::uint16_t yaw = 0;
  std::int16_t pitch = 0;
  bool operator==(const Look&) const = default;
};

namespace buttons {
/// `fly` is held for as long as the player flies; `jump` and `sink` then move up and down.
enum : std::uint8_t { jump = 1, sink = 2, fly = 4 };
}  // namespace buttons

/// What a player wants during one tick. Every value is allowed: none gives more than full speed.
struct Input {
  std::int8_t forward = 0;  // 127 is a run
  std::int8_t right = 0;
  std::uint8_t buttons = 0;
  Look look;
  bool operator==(const Input&) const = default;
};

}  // namespace worldhold
