#include "worldhold/model/limits.hpp"

#include <cstdlib>

namespace worldhold {

Result<void> check_spawn_offset(SpawnOffset offset, const PlayerLimits& limits) {
  if (std::max(std::abs(std::int64_t{offset.x}), std::abs(std::int64_t{offset.z})) <= limits.spawn_offset_metres) {
    return {};
  }
  return fail(Errc::invalid_argument, "a newcomer starts at most " + std::to_string(limits.spawn_offset_metres) +
                                          " m from the spawn (the setting spawn_offset_metres)");
}

bool within(std::uint32_t metres, const Position& feet, VoxelPos voxel) {
  const std::int64_t reach = std::int64_t{metres} * units_per_metre;
  const auto squared_gap = [reach](std::int64_t eye, std::int32_t axis) {
    const std::int64_t low = std::int64_t{axis} * units_per_metre;
    // Capped, so that the square of a gap across the world cannot overflow.
    const std::int64_t gap = std::min(std::abs(eye - std::clamp(eye, low, low + units_per_metre)), reach + 1);
    return gap * gap;
  };
  return squared_gap(feet.x, voxel.x) + squared_gap(feet.y + eye_height, voxel.y) + squared_gap(feet.z, voxel.z) <=
         reach * reach;
}

}  // namespace worldhold
