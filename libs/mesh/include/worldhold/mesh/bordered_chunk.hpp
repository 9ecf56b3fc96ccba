#pragma once

#include <array>

#include "worldhold/voxel/chunk.hpp"

namespace worldhold {

/// A chunk and the voxels that touch it, with overlays applied: all that its mesh depends on. 77 KB, so not for a
/// small stack.
struct BorderedChunk {
  static constexpr int side = chunk_side + 2;
  /// The offsets of the 27 chunks that have a part in it.
  static constexpr ChunkBox parts{{-1, -1, -1}, {1, 1, 1}};

  /// Each coordinate runs from -1 to 32: x fastest, then z, then y.
  static constexpr int index_of(VoxelPos p) { return ((p.y + 1) * side + p.z + 1) * side + p.x + 1; }

  /// Takes what it needs of the chunk at `offset`, which is one of `parts`.
  void set_part(ChunkPos offset, const DenseChunk& chunk);
  void set_part(ChunkPos offset, const Chunk& chunk);
  void set_part(ChunkPos offset, MaterialId everywhere);

  /// `chunk_at(ChunkPos)` gives a pointer to a Chunk or a DenseChunk, or null for one that is taken to be all `absent`.
  template <class ChunkAt>
  void assemble(ChunkPos centre, ChunkAt&& chunk_at, MaterialId absent = materials::air) {
    parts.for_each([&](ChunkPos offset) {
      const auto* chunk = chunk_at(centre + offset);
      chunk != nullptr ? set_part(offset, *chunk) : set_part(offset, absent);
    });
  }

  std::array<MaterialId, side * side * side> voxels;
};

}  // namespace worldhold
