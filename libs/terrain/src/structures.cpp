#include <algorithm>
#include <memory>

#include "site.hpp"
#include "structures.hpp"
#include "worldhold/voxel/codec.hpp"

namespace worldhold::terrain {
namespace {

constexpr std::int32_t tree_margin = 8, unevenness_max = 4, spawn_margin = 48;

constexpr std::int32_t square_of(std::int32_t voxel, std::int32_t spacing) {
  return (voxel - (voxel < 0 ? spacing - 1 : 0)) / spacing;
}

std::size_t index_in(VoxelPos size, VoxelPos p) {
  return (static_cast<std::size_t>(p.y) * size.z + p.z) * size.x + p.x;
}

/// Sets its height, unless the ground there does not suit it.
bool settle_on_ground(const Plan& plan, VoxelBox& box) {
  std::int32_t lowest = INT32_MAX, highest = INT32_MIN;
  for (int point = 0; point < 9; ++point) {
    const std::int32_t top = ground_top(plan, box.min.x + (box.max.x - box.min.x) * (point % 3) / 2,
                                        box.min.z + (box.max.z - box.min.z) * (point / 3) / 2);
    lowest = std::min(lowest, top);
    highest = std::max(highest, top);
    if (lowest < 1 || highest - lowest > unevenness_max) return false;
  }
  box.min.y += lowest;
  box.max.y += lowest;
  return true;
}

}  // namespace

Result<void> unpack_structures(Plan& plan) {
  for (const Structure& structure : plan.settings.structures) {
    const VoxelBox box{{}, structure.size - VoxelPos{1, 1, 1}};
    std::vector<MaterialId>& voxels = plan.structures.emplace_back(index_in(structure.size, box.max) + 1);
    const auto chunk = std::make_unique<DenseChunk>();
    std::size_t next = 0;
    bool sound = true;
    chunks_of(box).for_each([&](ChunkPos pos) {
      sound = sound && next < structure.chunks.size() && decode_voxels(structure.chunks[next++], *chunk);
      overlap_of(box, voxels_of(pos)).for_each([&](VoxelPos p) {
        voxels[index_in(structure.size, p)] = (*chunk)[index_in_chunk(p)];
      });
    });
    if (!sound) return fail(Errc::corrupt, "the structure '" + structure.name + "' is damaged");
  }
  return {};
}

std::vector<Placed> structures_near(const Plan& plan, const VoxelBox& box) {
  std::vector<Placed> near;
  const VoxelBox wide{{box.min.x - tree_margin, INT32_MIN, box.min.z - tree_margin},
                      {box.max.x + tree_margin, INT32_MAX, box.max.z + tree_margin}};
  for (std::size_t kind = 0; kind < plan.structures.size(); ++kind) {
    const VoxelPos size = plan.settings.structures[kind].size;
    const std::int32_t spacing = plan.settings.structures[kind].spacing;
    const VoxelBox squares{{square_of(wide.min.x, spacing), 0, square_of(wide.min.z, spacing)},
                           {square_of(wide.max.x, spacing), 0, square_of(wide.max.z, spacing)}};
    squares.for_each([&](VoxelPos square) {
      Random random(mix_bits(plan.plots + kind) + hash_bits(square));
      const int turns = random.between(0, 3);
      const VoxelPos turned = turns % 2 == 0 ? size : VoxelPos{size.z, size.y, size.x};
      const VoxelPos corner{square.x * spacing + random.between(0, spacing - turned.x), 0,
                            square.z * spacing + random.between(0, spacing - turned.z)};
      Placed placed{{corner, corner + turned - VoxelPos{1, 1, 1}}, turns, size, plan.structures[kind].data()};
      if (placed.box.overlaps(wide) && !placed.is_within(spawn_margin, 0, 0) && settle_on_ground(plan, placed.box))
        near.push_back(placed);
    });
  }
  return near;
}

void raise_structures(std::span<const Placed> structures, const Canvas& canvas) {
  for (const Placed& placed : structures) {
    const VoxelPos low = placed.box.min - canvas.origin, high = placed.box.max - canvas.origin,
                   last = placed.size - VoxelPos{1, 1, 1};
    for (int y = canvas.first_from(low.y); y <= canvas.last_until(high.y); y += canvas.step()) {
      for (int z = canvas.first_from(low.z); z <= canvas.last_until(high.z); z += canvas.step()) {
        for (int x = canvas.first_from(low.x); x <= canvas.last_until(high.x); x += canvas.step()) {
          const VoxelPos p = VoxelPos{x, y, z} - low;
          const VoxelPos unturned[] = {
              p, {p.z, p.y, last.z - p.x}, {last.x - p.x, p.y, last.z - p.z}, {last.x - p.z, p.y, p.x}};
          const MaterialId voxel = placed.voxels[index_in(placed.size, unturned[placed.quarter_turns])];
          if (voxel != as_generated) canvas.at({x, y, z}) = voxel;
        }
      }
    }
  }
}

}  // namespace worldhold::terrain
