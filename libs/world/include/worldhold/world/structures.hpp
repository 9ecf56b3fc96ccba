#pragma once

#include <filesystem>
#include <span>

#include "worldhold/voxel/chunk_record.hpp"
#include "worldhold/world/settings.hpp"

namespace worldhold {

/// Writes a build as terrain/NAME.structure in a world's folder, unless the settings use that name. The patches start
/// at the origin, and their ids stand for `materials`.
[[nodiscard]] Result<void> save_structure(const std::filesystem::path& folder, const std::string& name, VoxelPos size,
                                          std::span<const ChunkPatch> patches, std::span<const Material> materials);

/// Fills in the terrain's structures and their materials, from the files that the settings name.
[[nodiscard]] Result<void> load_structures(const std::filesystem::path& folder, Settings& settings);

/// Those that every world starts with, and then its terrain's.
std::vector<Material> first_materials(const TerrainSettings& terrain);

}  // namespace worldhold
