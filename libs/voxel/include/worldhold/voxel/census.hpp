#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "worldhold/voxel/chunk.hpp"

namespace worldhold {

struct KindCount {
  std::string name;  // Without its [properties].
  std::uint64_t voxels = 0;
  bool operator==(const KindCount&) const = default;
};

/// Counts the voxels that are neither materials::air nor as_generated. One thread at a time.
class Census {
 public:
  void add(ChunkPos chunk, const DenseChunk& voxels);
  /// A chunk that holds no other material.
  void add(ChunkPos chunk, MaterialId everywhere);
  void add(const Census& other);

  std::uint64_t voxels() const;
  /// The least box around them; absent when there are none.
  const std::optional<VoxelBox>& box() const { return box_; }
  /// The size of that box, or zeros.
  VoxelPos extent() const { return box_ ? box_->max - box_->min + VoxelPos{1, 1, 1} : VoxelPos{}; }
  /// By id; it ends with the last id that was seen.
  std::span<const std::uint64_t> counts() const { return counts_; }
  /// The commonest first, and equal counts by name. `materials` holds every id that was counted.
  std::vector<KindCount> kinds(std::span<const Material> materials) const;

 private:
  void count(MaterialId material, std::uint64_t voxels);
  void widen(const VoxelBox& box);

  std::vector<std::uint64_t> counts_;
  std::optional<VoxelBox> box_;
};

}  // namespace worldhold
