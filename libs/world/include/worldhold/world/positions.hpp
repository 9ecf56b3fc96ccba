#pragma once

#include <string_view>

#include "worldhold/base/error.hpp"
#include "worldhold/voxel/coords.hpp"

namespace worldhold {

/// "X,Y,Z", inside the world. Spaces around the numbers are allowed.
[[nodiscard]] Result<VoxelPos> parse_position(std::string_view text);
/// "X,Y,Z:X,Y,Z": any two opposite corners, both inside.
[[nodiscard]] Result<VoxelBox> parse_box(std::string_view text);

}  // namespace worldhold
