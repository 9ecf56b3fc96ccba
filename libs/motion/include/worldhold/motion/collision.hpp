#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "worldhold/base/bytes.hpp"
#include "worldhold/voxel/chunk.hpp"

namespace worldhold {

/// A bit for each voxel of a chunk. It takes memory only once the bits differ.
class VoxelMask {
 public:
  /// By VoxelIndex / 32, with x as the bit.
  using Rows = std::array<std::uint32_t, chunk_side * chunk_side>;

  VoxelMask() = default;
  explicit VoxelMask(bool everywhere) : uniform_row_(everywhere ? ~0U : 0U) {}
  explicit VoxelMask(const Rows& rows);

  std::uint32_t row(int index) const { return rows_ ? (*rows_)[index] : uniform_row_; }
  bool get(VoxelIndex index) const { return (row(index / chunk_side) >> index % chunk_side & 1) != 0; }
  /// `count` voxels from `first` on.
  void set(VoxelIndex first, bool value, std::uint32_t count = 1);

 private:
  std::unique_ptr<Rows> rows_;
  std::uint32_t uniform_row_ = 0;
};

/// All that movement needs of a chunk. Without smooth ground, that is a sixteenth of its size.
struct CollisionChunk {
  CollisionChunk() = default;
  explicit CollisionChunk(MaterialTraits everywhere, std::uint8_t density = 0)
      : solid(everywhere.solid), liquid(everywhere.liquid), uniform_density(density) {}
  /// `voxels` is the land with its overlay applied.
  CollisionChunk(const DenseChunk& voxels, const MaterialTable& table);

  void set(VoxelIndex first, MaterialTraits traits, std::uint32_t count = 1) {
    solid.set(first, traits.solid, count);
    liquid.set(first, traits.liquid, count);
  }
  void set(VoxelIndex first, MaterialId voxel, const MaterialTable& table, std::uint32_t count);

  /// 0 unless the voxel is smooth.
  std::uint8_t density(VoxelIndex index) const { return densities.empty() ? uniform_density : densities[index]; }
  /// Solid, and no part of smooth ground.
  bool is_block(VoxelIndex index) const { return solid.get(index) && density(index) == 0; }

  VoxelMask solid;
  VoxelMask liquid;
  Buffer densities;  // Empty while all are the same.
  std::uint8_t uniform_density = 0;
};

class CollisionSource {
 public:
  /// Null when the chunk is not here yet. The pointer has to stay good until the step ends.
  virtual const CollisionChunk* collision(ChunkPos chunk) = 0;

 protected:
  ~CollisionSource() = default;
};

}  // namespace worldhold
