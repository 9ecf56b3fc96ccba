#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "worldhold/voxel/coords.hpp"

// Rays are walked in integers, so that one at the world's edge meets the same voxels as its twin at the origin.
namespace worldhold {

/// Lengths are in 1/1024 voxel, the unit of a body's Position.
inline constexpr int ray_unit_bits = 10;

struct Ray {
  std::array<std::int64_t, 3> origin{};
  std::array<std::int32_t, 3> direction{};  // Of any length; a longer one aims more finely.
  std::int32_t reach = 0;
};

struct RayHit {
  VoxelPos voxel;
  VoxelPos
      normal;  // Of the face that the ray came in by: a block placed there goes at voxel + normal. 0 at the origin.
  std::int32_t distance = 0;
  bool operator==(const RayHit&) const = default;
};

/// The voxels along a ray, from the one that holds its origin. Each shares a face with the last, so that a ray never
/// slips between two voxels that meet at an edge; where it passes exactly through one, x goes before y before z.
class RayWalk {
 public:
  explicit RayWalk(const Ray& ray);

  /// Nothing once the ray has run out of reach, or is outside the world.
  std::optional<RayHit> next();

 private:
  void advance();

  std::array<std::int32_t, 3> direction_;
  std::array<std::uint64_t, 3> pace_{};      // The size of the direction along each axis.
  std::array<std::uint64_t, 3> to_cross_{};  // From the origin to the next face, along each axis.
  double length_;
  std::int32_t reach_;
  std::optional<RayHit> ahead_;
};

/// The first voxel for which `stops(VoxelPos)` holds.
template <class Stops>
std::optional<RayHit> cast_ray(const Ray& ray, Stops&& stops) {
  RayWalk walk(ray);
  std::optional<RayHit> hit = walk.next();
  while (hit && !stops(hit->voxel)) hit = walk.next();
  return hit;
}

}  // namespace worldhold
