#pragma once

#include <memory>
#include <span>
#include <vector>

#include "worldhold/mesh/bordered_chunk.hpp"
#include "worldhold/mesh/quad.hpp"

namespace worldhold {

/// Each list is in the order of Face.
struct ChunkMesh {
  std::vector<Quad> opaque;
  std::vector<Quad> translucent;  // These take no occlusion, and cast none.
};

/// Each material's MaterialTraits::opacity, by id: all that the mesher needs to know of them.
std::vector<std::uint8_t> opacities_of(const MaterialTable& table);

/// Merges a chunk's visible faces into quads, with ambient occlusion. A face is visible unless the voxel in front of it
/// is opaque or of the same material. A mesher holds its working memory, so keep one for each thread.
class Mesher {
 public:
  Mesher();
  Mesher(Mesher&&) noexcept;
  Mesher& operator=(Mesher&&) noexcept;
  ~Mesher();

  /// Replaces the contents of `out`. A material beyond the end of `opacities` is opaque.
  void mesh(const BorderedChunk& chunk, std::span<const std::uint8_t> opacities, ChunkMesh& out);

 private:
  struct Workspace;
  std::unique_ptr<Workspace> workspace_;
};

}  // namespace worldhold
