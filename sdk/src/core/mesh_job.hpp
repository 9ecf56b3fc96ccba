#pragma once

#include <optional>

#include "worldhold/base/bytes.hpp"
#include "worldhold/terrain/generator.hpp"

namespace worldhold::sdk {

/// All that one chunk's mesh depends on. Its bytes pass between threads of one build, and are never stored.
struct MeshJob {
  ChunkPos pos;
  std::optional<TerrainSettings> terrain;  // Nothing for a thin client.
  Bytes opacities;
  Bytes overlay;  // The voxels of a BorderedChunk; empty if none of them is touched.
};

/// Replaces the contents of `out`.
void encode_job(const MeshJob& job, Buffer& out);
/// The spans point into `bytes`.
std::optional<MeshJob> decode_job(Bytes bytes);

}  // namespace worldhold::sdk
