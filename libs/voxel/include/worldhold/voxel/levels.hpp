#pragma once

#include <array>

#include "worldhold/base/bytes.hpp"
#include "worldhold/voxel/chunk.hpp"

namespace worldhold {

// Distant land is drawn from an octree. Each node has 32³ cells, of 2^level voxels a side, so level 0 is the chunks.

inline constexpr int root_level = 8;
inline constexpr std::uint32_t horizon_metres_max = 16'384;

struct NodePos {
  std::uint8_t level = 0;
  ChunkPos at;  // In nodes of its level.

  bool operator==(const NodePos&) const = default;
  constexpr std::int32_t side() const { return chunk_side << level; }
  constexpr VoxelBox voxels() const {
    const VoxelPos corner{at.x * side(), at.y * side(), at.z * side()};
    return {corner, corner + VoxelPos{side() - 1, side() - 1, side() - 1}};
  }
  constexpr NodePos parent() const { return {static_cast<std::uint8_t>(level + 1), {at.x >> 1, at.y >> 1, at.z >> 1}}; }
  /// From 0 to 7: x + 2 z + 4 y.
  constexpr NodePos child(int place) const {
    return {static_cast<std::uint8_t>(level - 1), at + at + ChunkPos{place & 1, place >> 2, place >> 1 & 1}};
  }
  constexpr int place_in_parent() const { return (at.x & 1) | (at.z & 1) << 1 | (at.y & 1) << 2; }
  constexpr NodePos beside(VoxelPos step) const { return {level, at + ChunkPos{step.x, step.y, step.z}}; }
};

constexpr std::uint64_t hash_bits(NodePos node) { return hash_bits(node.at) * 16 + node.level; }

constexpr bool in_world(NodePos node) {
  if (node.level > root_level) return false;
  const std::int32_t limit = world_limit / node.side();
  return std::min({node.at.x, node.at.y, node.at.z}) >= -limit && std::max({node.at.x, node.at.y, node.at.z}) < limit;
}

/// Nearer than this, a node gives way to its children. Chunks are drawn up to `near_m`.
constexpr std::int64_t split_distance(int level, std::int32_t near_m) { return std::int64_t{near_m} << (level - 1); }

/// A node's cells and those that touch it. Each coordinate runs from -1 to 32: x fastest, then z, then y.
inline constexpr int bordered_side = chunk_side + 2;
using BorderedVoxels = std::array<MaterialId, bordered_side * bordered_side * bordered_side>;
constexpr int bordered_index(VoxelPos p) { return ((p.y + 1) * bordered_side + p.z + 1) * bordered_side + p.x + 1; }

/// The edits within a node, as they are kept and sent.
struct NodeEdits {
  /// Each changes with anything under that child, and is 0 where there is nothing.
  std::array<std::uint32_t, 8> stamps{};
  Buffer voxels;  // An overlay, from encode_voxels; empty if no cell is touched.
};

/// 0 for no bytes, and never otherwise.
std::uint32_t stamp_of(Bytes bytes);

/// Writes a child's overlay into its eighth of the parent's. A cell shows whatever fills two of its eight, so that
/// walls and poles last through every level and single blocks do not.
void coarsen(const DenseChunk& child, int place, const MaterialTable& table, DenseChunk& parent);
/// Gives each cell that nobody can see the material of one beside it, which then costs nothing to send.
void blur_hidden(DenseChunk& overlay, const MaterialTable& table);

}  // namespace worldhold
