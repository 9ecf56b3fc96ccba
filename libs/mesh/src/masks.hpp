#pragma once

#include <span>

#include "worldhold/mesh/bordered_chunk.hpp"
#include "worldhold/mesh/quad.hpp"

namespace worldhold::mesh {

/// A bit for each voxel of a bordered chunk, by layer and then row; each index is one more than its coordinate.
using VoxelBits = std::array<std::array<std::uint64_t, BorderedChunk::side>, BorderedChunk::side>;

/// Which voxels are drawn, and how.
struct Occupancy {
  void read(const BorderedChunk& chunk, std::span<const std::uint8_t> opacities);

  VoxelBits opaque;          // By y and z, with x as the bit.
  VoxelBits translucent;     // Likewise.
  VoxelBits opaque_along_z;  // By y and x, with z as the bit.
  bool any_translucent = false;
};

/// The faces of one layer that look one way.
struct FacePlane {
  std::uint32_t used_rows = 0;
  std::array<std::uint32_t, chunk_side> rows{};  // By v, with u as the bit.
};
/// By Face and then layer. Merging takes every face out again, so they are empty between uses.
using FacePlanes = std::array<std::array<FacePlane, chunk_side>, face_count>;

void find_opaque_faces(const Occupancy& occupancy, FacePlanes& planes);
void find_translucent_faces(const BorderedChunk& chunk, const Occupancy& occupancy, FacePlanes& planes);

}  // namespace worldhold::mesh
