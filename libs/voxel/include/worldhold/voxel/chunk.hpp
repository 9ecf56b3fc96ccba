#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "worldhold/voxel/coords.hpp"
#include "worldhold/voxel/material.hpp"

namespace worldhold {

/// 64 KB, by VoxelIndex: the form that the generator, the codec and the mesher work on. Too large to keep many of.
using DenseChunk = std::array<MaterialId, chunk_volume>;

/// Copies the touched voxels of `overlay` onto `base`.
void apply_overlay(DenseChunk& base, const DenseChunk& overlay);
/// Takes the densities off a smooth world's chunk.
void keep_materials_only(DenseChunk& voxels);

/// A chunk at rest in memory: a palette, and as few bits a voxel as that needs.
class Chunk {
 public:
  explicit Chunk(MaterialId everywhere = as_generated) : palette_{everywhere} {}
  explicit Chunk(const DenseChunk& voxels);

  MaterialId get(VoxelIndex index) const {
    if (bits_ == 0) return palette_[0];
    const std::uint32_t bit = std::uint32_t{index} * bits_;
    const auto entry = static_cast<MaterialId>(words_[bit / 64] >> bit % 64 & ((1U << bits_) - 1));
    return bits_ == 16 ? entry : palette_[entry];
  }
  void set(VoxelIndex index, MaterialId material);
  /// These two take `count` voxels from `first` on, which stay inside the chunk.
  void fill(VoxelIndex first, std::uint32_t count, MaterialId material);
  /// How many of them, without a gap, are like the first.
  std::uint32_t run_at(VoxelIndex first, std::uint32_t count) const;
  void unpack(DenseChunk& out) const;
  /// The material, if the chunk is known to hold no other.
  std::optional<MaterialId> uniform() const { return bits_ == 0 ? std::optional(palette_[0]) : std::nullopt; }

 private:
  void put(VoxelIndex index, std::uint64_t entry);
  void widen();
  /// A word full of the entry at `index`.
  std::uint64_t repeated(VoxelIndex index) const;

  std::vector<MaterialId> palette_;  // Empty at 16 bits, where the entries are the ids themselves.
  std::vector<std::uint64_t> words_;
  std::uint32_t bits_ = 0;  // 0, 1, 2, 4, 8 or 16, so that no entry straddles two words.
};

/// The new material of one voxel, and of `more` after it.
struct VoxelEdit {
  VoxelIndex index = 0;
  MaterialId material = 0;
  std::uint16_t more = 0;
  std::uint32_t count() const { return more + 1U; }
  bool fits() const { return index + more < chunk_volume; }
  bool operator==(const VoxelEdit&) const = default;
};

}  // namespace worldhold
