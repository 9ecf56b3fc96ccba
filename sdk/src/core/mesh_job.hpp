#pragma once

#include "worldhold/base/fields.hpp"
#include "worldhold/voxel/levels.hpp"

namespace worldhold::sdk {

/// All that one node's mesh depends on. Its bytes, from to_bytes, pass between threads of one build, and are never
/// stored.
struct MeshJob {
  NodePos node;
  bool smooth = false;
  Bytes terrain;  // TerrainSettings; empty for a thin client.
  Bytes opacities;
  /// For a chunk the voxels of a BorderedChunk, and otherwise NodeEdits::voxels. Empty if none of them is touched.
  Bytes overlay;
};

}  // namespace worldhold::sdk
