#pragma once

#include <boost/container/static_vector.hpp>
#include <optional>
#include "worldhold/motion/collision.hpp"

namespace worldhold::sim {

/// Voxels that have held an eye.
using Eyes = boost::container::static_vector<VoxelPos, 32>;

/// Whether open voxels lead from the eye to the target, each nearer than the last along some axis. Every straight ray
/// is such a way, so no honest aim fails, and none leads through a wall. Nothing if a chunk is not here yet.
std::optional<bool> in_sight(VoxelPos eye, VoxelPos target, CollisionSource& world);

}  // namespace worldhold::sim
