#pragma once

#include <cstddef>
#include <cstdint>

#include "worldhold/model/commands.hpp"

namespace worldhold {

inline constexpr std::size_t player_name_bytes_max = 32;
inline constexpr std::size_t chat_bytes_max = 256;

/// What the simulation lets one player do.
struct PlayerLimits {
  std::uint32_t reach_metres = 8;       // From the eye to the nearest point of the voxel.
  bool line_of_sight = true;            // No edits through walls.
  std::uint32_t trade_metres = 32;      // Between two who open a trade.
  std::uint32_t edits_per_second = 10;  // And as many requests about items.
  std::uint32_t edit_burst = 20;
  std::uint32_t spawn_offset_metres = 1500;  // How far from the spawn, along each axis, a newcomer may ask to start.
  std::uint32_t brush_metres = 4;            // A brush's greatest radius.
};

[[nodiscard]] Result<void> check_spawn_offset(SpawnOffset offset, const PlayerLimits& limits);
/// Whether the voxel, which is inside the world, is that near to the eye.
bool within(std::uint32_t metres, const Position& feet, VoxelPos voxel);

}  // namespace worldhold
