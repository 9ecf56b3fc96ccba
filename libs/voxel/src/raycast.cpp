#include "worldhold/voxel/raycast.hpp"

#include <cmath>
#include <cstdlib>

namespace worldhold {
namespace {

constexpr std::int64_t ray_units = 1 << ray_unit_bits;

}  // namespace

RayWalk::RayWalk(const Ray& ray) : direction_(ray.direction), length_(0), reach_(ray.reach) {
  std::array<std::int32_t, 3> voxel{};
  std::uint64_t length_squared = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t cell = ray.origin[axis] >> ray_unit_bits;
    if (cell < -world_limit || cell >= world_limit) return;
    voxel[axis] = static_cast<std::int32_t>(cell);
    const std::int64_t inside = ray.origin[axis] & (ray_units - 1);
    to_cross_[axis] = direction_[axis] < 0 ? inside : ray_units - inside;
    pace_[axis] = std::abs(std::int64_t{direction_[axis]});
    length_squared += pace_[axis] * pace_[axis];
  }
  // Square roots, products and quotients are rounded the same way on every CPU.
  length_ = std::sqrt(static_cast<double>(length_squared));
  ahead_ = RayHit{.voxel = {voxel[0], voxel[1], voxel[2]}};
}

std::optional<RayHit> RayWalk::next() {
  const std::optional<RayHit> hit = ahead_;
  if (hit) advance();
  return hit;
}

void RayWalk::advance() {
  const VoxelPos from = ahead_->voxel;
  ahead_.reset();
  int first = -1;
  for (int axis = 0; axis < 3; ++axis) {
    if (pace_[axis] == 0) continue;
    if (first < 0 || to_cross_[axis] * pace_[first] < to_cross_[first] * pace_[axis]) first = axis;
  }
  if (first < 0) return;
  const double distance = static_cast<double>(to_cross_[first]) * length_ / static_cast<double>(pace_[first]);
  const std::int32_t back = direction_[first] < 0 ? 1 : -1;
  const VoxelPos normal{first == 0 ? back : 0, first == 1 ? back : 0, first == 2 ? back : 0};
  if (distance > reach_ || !in_world(from - normal)) return;
  to_cross_[first] += ray_units;
  ahead_ = RayHit{from - normal, normal, static_cast<std::int32_t>(distance)};
}

}  // namespace worldhold
