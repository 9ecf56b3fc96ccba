#include "masks.hpp"

#include <bit>

#include "worldhold/voxel/lanes.hpp"

namespace worldhold::mesh {
namespace {

constexpr int side = BorderedChunk::side;
constexpr std::uint64_t whole_row = (std::uint64_t{1} << side) - 1;

/// The 32 bits that lie in the chunk.
constexpr std::uint32_t inner(std::uint64_t row) { return static_cast<std::uint32_t>(row >> 1); }

/// Files the faces of the row at (y, z). `faces(Face)` gives a bit for each x.
template <class Faces>
[[gnu::always_inline]] inline void add_row(int y, int z, FacePlanes& planes, Faces faces) {
  const auto add = [&](Face face, int layer, int v, std::uint32_t bits) {
    FacePlane& plane = planes[static_cast<int>(face)][layer];
    plane.rows[v] |= bits;
    plane.used_rows |= (bits != 0 ? 1U : 0U) << v;
  };
  const auto scatter = [&](Face face, std::uint32_t bits) {
    for (; bits != 0; bits &= bits - 1) add(face, std::countr_zero(bits), y, 1U << z);
  };
  scatter(Face::minus_x, faces(Face::minus_x));
  scatter(Face::plus_x, faces(Face::plus_x));
  add(Face::minus_y, y, z, faces(Face::minus_y));
  add(Face::plus_y, y, z, faces(Face::plus_y));
  add(Face::minus_z, z, y, faces(Face::minus_z));
  add(Face::plus_z, z, y, faces(Face::plus_z));
}

/// Which voxels of the row at (y, z) have an opaque one in front of this face.
[[gnu::always_inline]] inline std::uint32_t covered(const Occupancy& occupancy, int y, int z, Face face) {
  const VoxelPos normal = normal_of(face);
  return static_cast<std::uint32_t>(occupancy.opaque[y + 1 + normal.y][z + 1 + normal.z] >> (1 + normal.x));
}

}  // namespace

void Occupancy::read(const BorderedChunk& chunk, std::span<const std::uint8_t> opacities) {
  const MaterialId* row = chunk.voxels.data();
  std::uint64_t translucent_anywhere = 0;
  for (int y = 0; y < side; ++y) {
    opaque_along_z[y].fill(0);
    std::uint64_t previous = 0;
    for (int z = 0; z < side; ++z, row += side) {
      // A row has few runs, so each run's material is looked up, and not each voxel's.
      std::uint64_t starts = std::uint64_t{~equal_bits(row, row + 1)} << 1 |
                             std::uint64_t{row[side - 1] != row[side - 2]} << (side - 1) | 1;
      std::uint64_t opaque_bits = 0;
      std::uint64_t drawn_bits = 0;
      do {
        const MaterialId material = row[std::countr_zero(starts)];
        const std::uint8_t opacity = material < opacities.size() ? opacities[material] : 255;
        const std::uint64_t rest = starts & (starts - 1);
        const std::uint64_t run = ((rest & -rest) - (starts ^ rest)) & whole_row;
        opaque_bits |= run & -std::uint64_t{opacity == 255};
        drawn_bits |= run & -std::uint64_t{opacity != 0};
        starts = rest;
      } while (starts != 0);
      opaque[y][z] = opaque_bits;
      translucent_anywhere |= translucent[y][z] = drawn_bits ^ opaque_bits;
      // Rows differ little from their neighbours, so following the differences is the cheapest way to transpose.
      for (std::uint64_t changed = opaque_bits ^ previous; changed != 0; changed &= changed - 1) {
        opaque_along_z[y][std::countr_zero(changed)] ^= whole_row << z;
      }
      previous = opaque_bits;
    }
  }
  any_translucent = translucent_anywhere != 0;
}

void find_opaque_faces(const Occupancy& occupancy, FacePlanes& planes) {
  const VoxelBits& opaque = occupancy.opaque;
  for (int y = 0; y < chunk_side; ++y) {
    for (int z = 0; z < chunk_side; ++z) {
      const std::uint32_t here = inner(opaque[y + 1][z + 1]);
      const auto hidden = [&](Face face) { return covered(occupancy, y, z, face); };
      if (here == 0 || (here & ~(hidden(Face::minus_x) & hidden(Face::plus_x) & hidden(Face::minus_y) &
                                 hidden(Face::plus_y) & hidden(Face::minus_z) & hidden(Face::plus_z))) == 0) {
        continue;
      }
      add_row(y, z, planes, [&](Face face) { return here & ~hidden(face); });
    }
  }
}

void find_translucent_faces(const BorderedChunk& chunk, const Occupancy& occupancy, FacePlanes& planes) {
  for (int y = 0; y < chunk_side; ++y) {
    for (int z = 0; z < chunk_side; ++z) {
      const std::uint32_t here = inner(occupancy.translucent[y + 1][z + 1]);
      if (here == 0) continue;
      const auto row = [&](VoxelPos offset) {
        return &chunk.voxels[BorderedChunk::index_of(VoxelPos{0, y, z} + offset)];
      };
      add_row(y, z, planes, [&](Face face) {
        return here & ~covered(occupancy, y, z, face) & ~equal_bits(row({}), row(normal_of(face)));
      });
    }
  }
}

}  // namespace worldhold::mesh
