#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "worldhold/voxel/chunk.hpp"

namespace worldhold::codec {

/// A place in a chunk's palette. All forms code these and never ids, so that renumbering touches the palette alone.
using Entry = std::uint16_t;
/// The materials of a chunk, in the order in which they first appear.
using Palette = std::vector<MaterialId>;

inline constexpr int chunk_rows = chunk_side * chunk_side;

/// 32 voxels along x, with the end voxels repeated on either side so that every voxel has neighbours.
struct Row {
  Row() {}  // NOLINT(modernize-use-equals-default): leaves a pool of rows unwritten until it is used.

  Entry* voxels() { return cells.data() + 1; }
  const Entry* voxels() const { return cells.data() + 1; }
  void repeat_ends() {
    cells[0] = cells[1];
    cells[chunk_side + 2] = cells[chunk_side + 1] = cells[chunk_side];
  }

  std::array<Entry, chunk_side + 3> cells;
};

/// A chunk as its distinct rows. Most chunks have few, and the encoders look at each only once.
struct Survey {
  explicit Survey(const DenseChunk& voxels);

  Palette palette;
  std::vector<Row> rows;
  std::array<std::uint16_t, chunk_rows> row_at;  // By VoxelIndex / 32, an index of `rows`.
};

}  // namespace worldhold::codec
