#pragma once

#include <span>
#include <vector>

#include "canvas.hpp"
#include "plan.hpp"

namespace worldhold::terrain {

/// One structure, where it stands.
struct Placed {
  /// Of its footprint.
  bool is_within(int metres, std::int32_t x, std::int32_t z) const {
    return x >= box.min.x - metres && x <= box.max.x + metres && z >= box.min.z - metres && z <= box.max.z + metres;
  }

  VoxelBox box;
  int quarter_turns;
  VoxelPos size;  // Before it is turned.
  const MaterialId* voxels;
};

[[nodiscard]] Result<void> unpack_structures(Plan& plan);
/// Those above or below the box, or near enough to keep a tree out of it.
std::vector<Placed> structures_near(const Plan& plan, const VoxelBox& box);
void raise_structures(std::span<const Placed> structures, const Canvas& canvas);

}  // namespace worldhold::terrain
