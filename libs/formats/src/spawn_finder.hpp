#pragma once

#include <optional>
#include <span>

#include "worldhold/base/hash_map.hpp"
#include "worldhold/voxel/chunk.hpp"

namespace worldhold::formats {

/// Looks for open ground in imported land, by keeping the highest voxel in the middle of each column of chunks.
class SpawnFinder {
 public:
  void add(ChunkPos chunk, const DenseChunk& voxels);
  void add(const SpawnFinder& other);
  /// Where feet go: near `wish`, or without one near the middle of the land.
  std::optional<VoxelPos> find(std::optional<VoxelPos> wish, std::span<const Material> materials) const;

 private:
  struct Top {
    VoxelPos pos;
    MaterialId material = 0;
    bool has_room = false;
  };
  void offer(const Top& top);

  HashMap<VoxelPos, Top> tops_;  // By column.
};

}  // namespace worldhold::formats
