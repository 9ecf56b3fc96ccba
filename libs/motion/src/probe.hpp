#pragma once

#include <array>

#include "worldhold/motion/collision.hpp"

namespace worldhold {

/// The voxels around one body for the length of one step. It asks the source for each chunk once.
class Probe {
 public:
  explicit Probe(CollisionSource& source) : source_(source) {}

  /// Of blocks. What is missing or outside the world counts as one.
  bool any_solid(const VoxelBox& box) {
    for (std::int32_t y = box.min.y; y <= box.max.y; ++y) {
      for (std::int32_t z = box.min.z; z <= box.max.z; ++z) {
        for (std::int32_t x = box.min.x; x <= box.max.x; ++x) {
          const CollisionChunk* chunk = chunk_at({x, y, z});
          if (chunk == nullptr || chunk->is_block(index_in_chunk({x, y, z}))) return true;
        }
      }
    }
    return false;
  }

  bool liquid(VoxelPos voxel) {
    const CollisionChunk* chunk = chunk_at(voxel);
    return chunk != nullptr && chunk->liquid.get(index_in_chunk(voxel));
  }

  /// As the mesher sees it.
  int density(VoxelPos voxel) {
    const CollisionChunk* chunk = chunk_at(voxel);
    if (chunk == nullptr) return 0;
    const int own = chunk->density(index_in_chunk(voxel));
    return own == 0 && chunk->solid.get(index_in_chunk(voxel)) ? density_inside - 1 : own;
  }

  /// By the densities at the centres of the eight voxels around the point.
  bool in_ground(const Position& point) {
    constexpr std::int64_t half = units_per_metre / 2;
    const Position from = point - Position{half, half, half};
    const VoxelPos low = voxel_of(from);
    const auto weight = [](std::int64_t along, int high) {
      return high != 0 ? along & (units_per_metre - 1) : units_per_metre - (along & (units_per_metre - 1));
    };
    std::int64_t sum = 0;
    for (int corner = 0; corner < 8; ++corner) {
      const VoxelPos step{corner & 1, corner >> 1 & 1, corner >> 2};
      sum += (2 * density(low + step) - (2 * density_inside - 1)) * weight(from.x, step.x) * weight(from.y, step.y) *
             weight(from.z, step.z);
    }
    return sum > 0;
  }

  bool met_missing_chunk() const { return missing_; }

 private:
  const CollisionChunk* chunk_at(VoxelPos voxel) {
    // A step reaches at most two chunks along each axis, so the lowest bits tell them apart.
    const ChunkPos pos = chunk_of(voxel);
    const int corner = (pos.x & 1) | (pos.y & 1) << 1 | (pos.z & 1) << 2;
    if ((asked_ >> corner & 1) == 0) {
      asked_ |= 1 << corner;
      chunks_[corner] = in_world(pos) ? source_.collision(pos) : nullptr;
      missing_ |= chunks_[corner] == nullptr && in_world(pos);
    }
    return chunks_[corner];
  }

  CollisionSource& source_;
  std::array<const CollisionChunk*, 8> chunks_;
  int asked_ = 0;
  bool missing_ = false;
};

}  // namespace worldhold
