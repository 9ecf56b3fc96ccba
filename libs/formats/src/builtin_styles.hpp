#pragma once

#include <string_view>

#include "worldhold/voxel/material.hpp"

namespace worldhold::formats {

/// Judges a name by the words in it, so that a mod's `canopy_leaves` or `stair_sandstone` looks right too.
MaterialTraits builtin_traits(std::string_view name);

}  // namespace worldhold::formats
