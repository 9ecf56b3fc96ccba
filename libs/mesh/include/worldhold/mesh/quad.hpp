#pragma once

#include <array>
#include <cstdint>

#include "worldhold/voxel/coords.hpp"
#include "worldhold/voxel/material.hpp"

namespace worldhold {

/// Which way a face looks. Its own axes (u, v) are (z, y) for the x faces, (x, z) for the y faces, and (x, y) for the z
/// faces; so v is up on every wall.
enum class Face : std::uint8_t { minus_x, plus_x, minus_y, plus_y, minus_z, plus_z };
inline constexpr int face_count = 6;

/// The place `across` layers along a face's axis, and then along its u and v.
constexpr VoxelPos on_face_axes(Face face, int across, int u, int v) {
  return face <= Face::plus_x   ? VoxelPos{across, v, u}
         : face <= Face::plus_y ? VoxelPos{u, across, v}
                                : VoxelPos{u, v, across};
}
constexpr bool looks_to_plus(Face face) { return (static_cast<int>(face) & 1) != 0; }
constexpr VoxelPos normal_of(Face face) { return on_face_axes(face, looks_to_plus(face) ? 1 : -1, 0, 0); }

struct QuadCorner {
  VoxelPos position;  // From the chunk's origin: 0 to 32.
  int occlusion = 0;  // 0 in the open, to 3 in an inside corner.
};

/// A rectangle of like faces, in two words that a vertex shader can unpack.
struct Quad {
  /// From the lowest bit, 5 each: x, y and z of its lowest voxel; its size less one along u, and along v. Then the
  /// Face.
  std::uint32_t shape = 0;
  /// 16 bits of material. Then 2 of occlusion for each corner (u, v): (0, 0), (1, 0), (0, 1), (1, 1).
  std::uint32_t paint = 0;

  bool operator==(const Quad&) const = default;

  static constexpr std::uint32_t shape_of(VoxelPos voxel, int width, int height, Face face) {
    return voxel.x | voxel.y << 5 | voxel.z << 10 | (width - 1) << 15 | (height - 1) << 20 |
           static_cast<int>(face) << 25;
  }

  constexpr VoxelPos voxel() const { return {field(0), field(5), field(10)}; }
  constexpr int width() const { return field(15) + 1; }
  constexpr int height() const { return field(20) + 1; }
  constexpr Face face() const { return static_cast<Face>(field(25)); }
  constexpr MaterialId material() const { return static_cast<MaterialId>(paint); }
  constexpr int occlusion(int u, int v) const { return static_cast<int>(paint >> (16 + 2 * u + 4 * v) & 3); }

  /// Anticlockwise seen from outside. Draw the triangles 0 1 2 and 0 2 3: their shared edge is the lighter diagonal,
  /// so that a dark corner looks the same whichever way it points.
  std::array<QuadCorner, 4> corners() const;

 private:
  constexpr int field(int shift) const { return static_cast<int>(shape >> shift & 31); }
};
static_assert(sizeof(Quad) == 8);

}  // namespace worldhold
