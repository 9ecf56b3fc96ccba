#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "worldhold/base/bytes.hpp"
#include "worldhold/base/error.hpp"
#include "worldhold/voxel/coords.hpp"

// MagicaVoxel's .vox, parsed without I/O or any library. The file's z is up.
namespace worldhold::formats {

using VoxVector = std::array<std::int32_t, 3>;

struct VoxModel {
  VoxVector size{};
  Bytes voxels;  // Four bytes each: x, y, z and an index into the palette. They point into the file.
};

/// A turn or mirror, then a move: coordinate i becomes `sign[i]` times coordinate `axis[i]`, plus `offset[i]`.
struct VoxTransform {
  VoxVector axis{0, 1, 2}, sign{1, 1, 1}, offset{};
};

struct VoxInstance {
  std::uint32_t model = 0;
  VoxTransform transform;  // Takes the model's own voxel coordinates to the scene's.

  /// Where a voxel of the model lies on our axes: the scene's (x, y, z) is our (x, z, -1 - y).
  VoxelPos place(const VoxVector& voxel) const {
    const auto scene = [&](int i) { return transform.sign[i] * voxel[transform.axis[i]] + transform.offset[i]; };
    return {scene(0), scene(2), -1 - scene(1)};
  }
};

struct VoxScene {
  std::array<std::uint32_t, 256> palette{};  // 0xrrggbb. A voxel of index 0 is empty.
  std::vector<VoxModel> models;
  std::vector<VoxInstance> instances;  // The visible ones, at their first frame, in the file's order.
  std::uint64_t hidden = 0;            // Objects and groups that were left out.
};

/// Safe on any bytes.
[[nodiscard]] Result<VoxScene> parse_vox(Bytes file);

}  // namespace worldhold::formats
