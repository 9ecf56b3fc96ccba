#pragma once

#include "worldhold/motion/body.hpp"
#include "worldhold/motion/step.hpp"

namespace worldhold::client {

/// Says what a player needs first: the ground underfoot, then what is in view and ahead.
struct Focus {
  static Focus of(const Body& body, Look look, std::int32_t ticks_per_second) {
    const auto metres = [&](std::int32_t speed) { return speed * ticks_per_second / units_per_metre; };
    const Position gaze = turned_by(look, {0, 0, -256});
    const VoxelPos feet = voxel_of(body.feet);
    return {feet,
            feet + VoxelPos{metres(body.velocity.x), metres(body.velocity.y), metres(body.velocity.z)},
            {static_cast<std::int32_t>(gaze.x), 0, static_cast<std::int32_t>(gaze.z)}};
  }

  /// Lower comes first. It is a squared distance, which counts double for what lies behind.
  std::int64_t rank(const VoxelBox& box) const {
    constexpr std::int64_t underfoot_m = 16;
    const std::int64_t distance = distance_squared(box, feet);
    if (distance <= underfoot_m * underfoot_m) return distance;
    const auto furthest = [](std::int64_t way, std::int32_t low, std::int32_t high) {
      return way * (way > 0 ? high : low);
    };
    const bool is_behind = furthest(facing.x, box.min.x - feet.x, box.max.x - feet.x) +
                               furthest(facing.z, box.min.z - feet.z, box.max.z - feet.z) <
                           0;
    return underfoot_m * underfoot_m +
           std::min(is_behind ? 4 * distance : distance, distance_squared(box, ahead) * (ahead == feet ? 4 : 1));
  }

  VoxelPos feet;
  VoxelPos ahead;  // In a second.
  VoxelPos facing;
};

}  // namespace worldhold::client
