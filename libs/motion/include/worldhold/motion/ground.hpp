#pragma once

#include <optional>

#include "worldhold/motion/body.hpp"
#include "worldhold/motion/collision.hpp"
#include "worldhold/voxel/raycast.hpp"

namespace worldhold {

struct GroundHit {
  RayHit hit;  // Of the nearest voxel of ground.
  Position at;
};

/// Where a ray first enters smooth ground. It passes through blocks, and through chunks that are missing.
std::optional<GroundHit> cast_at_ground(const Ray& ray, CollisionSource& world);

}  // namespace worldhold
