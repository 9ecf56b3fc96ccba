#include "spawn_finder.hpp"

#include <cmath>
#include <tuple>

namespace worldhold::formats {

void SpawnFinder::offer(const Top& top) {
  Top& highest = tops_.try_emplace(VoxelPos{top.pos.x, 0, top.pos.z}, top).first.value();
  if (top.pos.y > highest.pos.y) highest = top;
}

void SpawnFinder::add(ChunkPos chunk, const DenseChunk& voxels) {
  bool has_room = true;
  for (VoxelPos p{chunk_side / 2, chunk_side - 1, chunk_side / 2}; p.y >= 0; --p.y) {
    const MaterialId material = voxels[index_in_chunk(p)];
    // Where the file says nothing there may be a hill.
    if (material == as_generated) has_room = false;
    if (material != as_generated && material != materials::air) {
      return offer({origin_of(chunk) + p, material, has_room});
    }
  }
}

void SpawnFinder::add(const SpawnFinder& other) {
  for (const auto& [column, top] : other.tops_) offer(top);
}

std::optional<VoxelPos> SpawnFinder::find(std::optional<VoxelPos> wish, std::span<const Material> materials) const {
  std::int64_t sum_x = 0, sum_z = 0;
  for (const auto& [column, top] : tops_) {
    sum_x += column.x;
    sum_z += column.z;
  }
  const auto count = std::max<std::int64_t>(std::ssize(tops_), 1);
  const VoxelPos goal =
      wish.value_or(VoxelPos{static_cast<std::int32_t>(sum_x / count), 0, static_cast<std::int32_t>(sum_z / count)});

  std::optional<VoxelPos> best;
  std::tuple<bool, bool, double, std::int32_t, std::int32_t> least_cost;
  for (const auto& [column, top] : tops_) {
    const auto& [name, traits] = materials[top.material];
    if (traits.opacity == 0) continue;
    const bool is_ground = traits.solid && name.find("leaves") == std::string::npos;
    const std::tuple cost{!top.has_room, !is_ground, std::hypot(column.x - goal.x, column.z - goal.z), column.x,
                          column.z};
    if (best && cost >= least_cost) continue;
    best = top.pos + VoxelPos{0, 1, 0};
    least_cost = cost;
  }
  return best;
}

}  // namespace worldhold::formats
