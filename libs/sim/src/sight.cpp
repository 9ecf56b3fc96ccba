#include "sight.hpp"
#include <bitset>
#include <cstdlib>

namespace worldhold::sim {
namespace {

/// Only a world that has set a reach of over 30 m gets beyond it, and is then given the benefit of the doubt.
constexpr std::int64_t sight_volume_max = 1 << 15, sight_steps_max = 512;

}  // namespace

std::optional<bool> in_sight(VoxelPos eye, VoxelPos target, CollisionSource& world) {
  const VoxelPos gap = target - eye;
  const VoxelPos size{std::abs(gap.x) + 1, std::abs(gap.y) + 1, std::abs(gap.z) + 1};
  const std::int64_t volume = std::int64_t{size.x} * size.y * size.z;
  if (volume == 1 || volume > sight_volume_max || size.x + size.y + size.z > sight_steps_max) return true;

  // Depth first, and level before up or down, which in the open arrives without turning back.
  std::bitset<sight_volume_max> tried;
  boost::container::static_vector<VoxelPos, 3 * sight_steps_max> open{VoxelPos{}};
  while (!open.empty()) {
    const VoxelPos from = open.back();
    open.pop_back();
    for (const VoxelPos step : {VoxelPos{0, 1, 0}, {0, 0, 1}, {1, 0, 0}}) {
      const VoxelPos to = from + step;
      if (to.x == size.x || to.y == size.y || to.z == size.z) continue;
      const VoxelPos pos = eye + VoxelPos{gap.x < 0 ? -to.x : to.x, gap.y < 0 ? -to.y : to.y, gap.z < 0 ? -to.z : to.z};
      if (pos == target) return true;
      auto was_tried = tried[(to.y * size.z + to.z) * size.x + to.x];
      if (was_tried) continue;
      was_tried = true;
      const CollisionChunk* chunk = world.collision(chunk_of(pos));
      if (chunk == nullptr) return std::nullopt;
      if (!chunk->solid.get(index_in_chunk(pos))) open.push_back(to);
    }
  }
  return false;
}

}  // namespace worldhold::sim
