#pragma once

#include <optional>
#include <vector>

#include "worldhold/motion/collision.hpp"

namespace worldhold {

/// A search looks at nothing further than this from its start, along each axis.
inline constexpr std::int32_t path_reach_m = 32;
inline constexpr std::size_t path_steps_max = 128;

/// The voxels that a walker's feet pass through, from the one after `from`, to `to` or else as near to it as a bounded
/// search gets. It climbs one voxel and drops up to three. The result is the same on every platform.
/// Nothing if a chunk that it needs is not here yet.
std::optional<std::vector<VoxelPos>> find_path(VoxelPos from, VoxelPos to, CollisionSource& world);

}  // namespace worldhold
