#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "worldhold/voxel/chunk.hpp"
#include "worldhold/voxel/refusal.hpp"

namespace worldhold {

inline constexpr std::uint32_t brush_metres_max = 16;

/// Shapes smooth ground, and leaves blocks alone. It uses integers, so every client gets the same voxels from it.
struct Brush {
  /// The numbers travel to clients.
  enum class Shape : std::uint8_t { sphere, box, smooth };
  enum class Mode : std::uint8_t { add, dig, paint };  // Smoothing has none.

  Shape shape = Shape::sphere;
  Mode mode = Mode::add;
  /// In 64ths of a voxel.
  std::array<std::int64_t, 3> centre{};
  std::uint32_t radius = 0;
  MaterialId material = 0;  // For adding and painting.

  bool operator==(const Brush&) const = default;
  /// These two take a brush that has passed check_brush.
  VoxelPos centre_voxel() const;
  /// All that it may change.
  VoxelBox bounds() const;
};

/// Lengths in metres, as far as they fit. check_brush refuses what does not.
Brush brush_at(Brush::Shape shape, Brush::Mode mode, const std::array<double, 3>& centre, double radius,
               MaterialId material);
Refusal check_brush(const Brush& brush, std::uint32_t metres_max, const MaterialTable& table);

/// A brush among one chunk's edits.
struct Stroke {
  std::uint32_t after_edits = 0;
  Brush brush;
  bool operator==(const Stroke&) const = default;
};

/// The voxels of a chunk for which the brush needs no other chunk. For smoothing, that leaves out the outermost.
VoxelBox stroke_bounds(const Brush& brush, ChunkPos chunk);

/// What the brush makes of one voxel. `around` is read for smoothing alone.
MaterialId brushed(const Brush& brush, VoxelPos pos, MaterialId voxel, const std::array<MaterialId, 6>& around);

/// Calls `change(pos, before, after)` for the voxels of `box` that the brush changes. `read` has to go on giving the
/// voxels as they were.
template <class Read, class Change>
void sweep(const Brush& brush, const VoxelBox& box, const Read& read, const Change& change) {
  std::array<MaterialId, 6> around{};
  box.for_each([&](VoxelPos pos) {
    for (std::size_t side = 0; brush.shape == Brush::Shape::smooth && side < around.size(); ++side)
      around[side] = read(pos + side_steps[side]);
    const MaterialId before = read(pos);
    if (const MaterialId after = brushed(brush, pos, before, around); after != before) change(pos, before, after);
  });
}

}  // namespace worldhold
