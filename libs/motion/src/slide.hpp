#pragma once

#include "probe.hpp"
#include "worldhold/motion/body.hpp"

namespace worldhold {

/// One axis of a position and of a voxel, and how far the body reaches along it from its feet.
struct Axis {
  std::int64_t Position::*position;
  std::int32_t VoxelPos::*voxel;
  std::int32_t behind, ahead;
};
inline constexpr Axis x_axis{&Position::x, &VoxelPos::x, body_half_width, body_half_width};
inline constexpr Axis y_axis{&Position::y, &VoxelPos::y, 0, body_height};
inline constexpr Axis z_axis{&Position::z, &VoxelPos::z, body_half_width, body_half_width};

/// Moves as far as is free, a layer of voxels at a time, so that no speed passes through a wall. False if it was
/// stopped.
template <const Axis& axis>
bool slide(Position& feet, std::int32_t distance, Probe& probe) {
  std::int64_t& along = feet.*axis.position;
  const bool rising = distance > 0;
  const std::int64_t face = rising ? along + axis.ahead - 1 : along - axis.behind;
  const auto last = static_cast<std::int32_t>((face + distance) >> unit_bits);
  for (auto layer = static_cast<std::int32_t>(face >> unit_bits); layer != last;) {
    layer += rising ? 1 : -1;
    VoxelBox slab = voxels_of(feet);
    slab.min.*axis.voxel = slab.max.*axis.voxel = layer;
    if (probe.any_solid(slab)) {
      const std::int64_t low_side = std::int64_t{layer} << unit_bits;
      along = rising ? low_side - axis.ahead : low_side + units_per_metre + axis.behind;
      return false;
    }
  }
  along += distance;
  return true;
}

inline std::int32_t rise_to_next_voxel(const Position& feet) {
  return units_per_metre - static_cast<std::int32_t>(feet.y & (units_per_metre - 1));
}

template <const Axis& axis>
void stride(Position& feet, std::int16_t& speed, bool& may_climb, Probe& probe) {
  Position climbed = feet;
  if (slide<axis>(feet, speed, probe)) return;
  if (may_climb && slide<y_axis>(climbed, rise_to_next_voxel(climbed), probe) && slide<axis>(climbed, speed, probe)) {
    feet = climbed;
    may_climb = false;
  } else {
    speed = 0;
  }
}

/// Moves the body by its velocity among blocks and over smooth ground.
void move_over_ground(Body& body, bool may_climb, Probe& probe);

}  // namespace worldhold
