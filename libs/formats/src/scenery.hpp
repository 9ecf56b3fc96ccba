#pragma once

#include <span>
#include <vector>

#include "geometry.hpp"
#include "worldhold/base/hash_map.hpp"
#include "worldhold/voxel/census.hpp"
#include "worldhold/voxel/voxel_data.hpp"
#include "worldhold/world/world_reader.hpp"

namespace worldhold::formats {

/// An export holds no more, so that it can be imported again.
inline constexpr std::uint64_t export_voxels_max = 250'000'000;

/// What a player would see in a box, held at a few bits a voxel. A format lists its materials and sizes before its
/// voxels, so a writer goes over this more than once, and finds it the same however the world changes meanwhile.
struct Scenery {
  VoxelBox box;
  HashMap<ChunkPos, Chunk> chunks;  // One that is absent is air, as is all outside the box.
  std::vector<std::pair<VoxelPos, VoxelDatum>> data;
  std::vector<Material> materials;
  Census census;

  /// The materials in the box: air, whether there is any or not, and then the commonest first.
  std::vector<MaterialId> palette() const;
  MaterialId at(VoxelPos pos) const;
  /// Fills `row`, which is as long as the box is wide.
  void read_row(std::int32_t y, std::int32_t z, std::span<MaterialId> row) const;
};

[[nodiscard]] Result<Scenery> read_scenery(const WorldReader& world, const VoxelBox& box);

/// The least box around the stored voxels, but for air where the land has air too. Absent if there are none.
[[nodiscard]] Result<std::optional<VoxelBox>> stored_box(const WorldReader& world);

}  // namespace worldhold::formats
