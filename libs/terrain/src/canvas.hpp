#pragma once

#include "worldhold/voxel/levels.hpp"

namespace worldhold::terrain {

/// A chunk, or a bordered node, that things are drawn into. A cell shows the voxel at its centre.
struct Canvas {
  MaterialId* cells;
  VoxelPos origin;
  int level = 0;

  int margin() const { return level == 0 ? 0 : 1; }
  int step() const { return 1 << level; }
  // These take and give voxels from the origin, along any axis.
  /// The first centre from there on, and the last up to there, within the canvas.
  int first_from(int along) const { return centre_of(std::max((along - step() / 2 + step() - 1) >> level, -margin())); }
  int last_until(int along) const {
    return centre_of(std::min((along - step() / 2) >> level, chunk_side - 1 + margin()));
  }
  int centre_of(int cell) const { return cell * step() + step() / 2; }
  bool covers(int along) const { return along >> level >= -margin() && along >> level < chunk_side + margin(); }

  MaterialId& at(VoxelPos p) const {
    return cells[level == 0 ? index_in_chunk(p) : bordered_index({p.x >> level, p.y >> level, p.z >> level})];
  }
};

}  // namespace worldhold::terrain
