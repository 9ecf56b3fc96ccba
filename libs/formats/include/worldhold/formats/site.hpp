#pragma once

#include <optional>
#include <span>

#include "worldhold/terrain/generator.hpp"

namespace worldhold::formats {

/// The lowest corner for a build of this size: on even, dry ground in view of a newcomer at `spawn`, who faces -z, and
/// clear of the spawn itself and of every chunk in `taken`. Absent when there is no such place within 2 km.
std::optional<VoxelPos> find_site(VoxelPos size, const Generator& land, VoxelPos spawn,
                                  std::span<const ChunkPos> taken);

}  // namespace worldhold::formats
