#pragma once

#include "knots.hpp"
#include "landform.hpp"

namespace worldhold::terrain {

/// The landform's knots under one column of chunks, with one more on every side for slopes and overhanging trees.
struct Site {
  static constexpr int side = chunk_knots + 2;
  using Field = std::array<std::int16_t, KnotSquare<side>::padded>;

  /// Samples the heights alone, which is enough to tell the sky.
  Site(const Plan& plan, VectorWidth width, ChunkPos chunk);
  void sample_cover(const Plan& plan, VectorWidth width);

  /// The knot at or before a place, which is in voxels from the chunk's corner: from -4 to 35.
  static constexpr int knot_at(int x, int z) { return ((z >> knot_bits) + 1) * side + (x >> knot_bits) + 1; }
  static int value_at(const Field& field, int x, int z);
  Spot spot_at(int x, int z) const;

  VoxelPos origin;
  std::int32_t highest = 0;  // No column reaches above this y, water included.
  Field height, patch, grove, opening, warmth;
};

/// The y of the lowest voxel above the ground of one column.
std::int32_t ground_top(const Plan& plan, std::int32_t x, std::int32_t z);

}  // namespace worldhold::terrain
