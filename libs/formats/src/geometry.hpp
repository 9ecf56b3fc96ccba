#pragma once

#include "worldhold/voxel/coords.hpp"

namespace worldhold::formats {

constexpr VoxelPos size_of(const VoxelBox& box) { return box.max - box.min + VoxelPos{1, 1, 1}; }
constexpr VoxelBox box_at(VoxelPos corner, VoxelPos size) { return {corner, corner + size - VoxelPos{1, 1, 1}}; }
constexpr VoxelBox moved(const VoxelBox& box, VoxelPos by) { return {box.min + by, box.max + by}; }
constexpr VoxelBox box_between(VoxelPos a, VoxelPos b) { return VoxelBox{a, a}.with(b); }
constexpr bool is_empty(const VoxelBox& box) {
  return box.min.x > box.max.x || box.min.y > box.max.y || box.min.z > box.max.z;
}
/// A double, since the sides that a file states can overflow any integer. It is exact for all that passes a limit.
constexpr double volume_of(VoxelPos size) { return static_cast<double>(size.x) * size.y * size.z; }

/// Clockwise as seen from above, about the grid line through the origin. Chunks stay chunks under it.
template <int Bits>
constexpr GridPos<Bits> turned(GridPos<Bits> p, int quarter_turns) {
  for (int turn = 0; turn < (quarter_turns & 3); ++turn) p = {-1 - p.z, p.y, p.x};
  return p;
}
constexpr VoxelBox turned(const VoxelBox& box, int quarter_turns) {
  return box_between(turned(box.min, quarter_turns), turned(box.max, quarter_turns));
}

/// The 16³ sections of Minecraft and map blocks of Luanti.
inline constexpr int section_bits = 4;
inline constexpr int section_side = 1 << section_bits;
inline constexpr int section_volume = section_side * section_side * section_side;
using SectionPos = GridPos<section_bits>;
using SectionBox = GridBox<section_bits>;

constexpr SectionBox sections_of(const VoxelBox& box) {
  return {regrid<section_bits>(box.min), regrid<section_bits>(box.max)};
}

}  // namespace worldhold::formats
