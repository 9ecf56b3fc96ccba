#pragma once

#include <array>
#include <span>

#include "worldhold/voxel/chunk.hpp"
#include "worldhold/voxel/levels.hpp"

namespace worldhold {

/// A chunk and the voxels that touch it, with overlays applied: all that its mesh depends on. 77 KB, so not for a
/// small stack.
struct BorderedChunk {
  static constexpr int side = bordered_side;
  /// The offsets of the 27 chunks that have a part in it.
  static constexpr ChunkBox parts{{-1, -1, -1}, {1, 1, 1}};

  static constexpr int index_of(VoxelPos p) { return bordered_index(p); }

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

  /// For a distant node, whose neighbour may be of another level: a mesh that is closed on every side leaves no crack.
  /// What lets light through goes on past the border, but for the top of the sea.
  void close_sides(std::span<const std::uint8_t> opacities, bool ends_at_sea_level);

  BorderedVoxels voxels;
};

}  // namespace worldhold
