#include <algorithm>

#include "worldhold/terrain/settings.hpp"

namespace worldhold {

Result<TerrainKind> parse_terrain_kind(std::string_view name) {
  const auto found = std::find(std::begin(terrain_kind_names), std::end(terrain_kind_names), name);
  if (found != std::end(terrain_kind_names)) return static_cast<TerrainKind>(found - std::begin(terrain_kind_names));
  return fail(Errc::invalid_argument,
              "there is no terrain '" + std::string(name) + "': choose hills, smooth, flat or empty");
}

std::string_view name_of(TerrainKind kind) {
  const auto index = static_cast<std::size_t>(kind);
  return index < std::size(terrain_kind_names) ? terrain_kind_names[index] : "unknown";
}

Result<void> check_terrain(const TerrainSettings& settings) {
  if (settings.version == 0) return fail(Errc::invalid_argument, "there is no terrain version 0: they start at 1");
  if (settings.version > terrain_version_newest) {
    return fail(Errc::too_new, "the world's terrain has version " + std::to_string(settings.version) +
                                   ", but this build generates up to " + std::to_string(terrain_version_newest) +
                                   ": upgrade Worldhold");
  }
  if (static_cast<std::size_t>(settings.kind) >= std::size(terrain_kind_names)) {
    return fail(Errc::too_new, "the world has a kind of terrain that this build lacks: upgrade Worldhold");
  }

  const auto out_of_range = [](const std::string& what, std::int32_t least, std::int32_t most) {
    return fail(Errc::invalid_argument, what + " is from " + std::to_string(least) + " to " + std::to_string(most));
  };
  for (const auto& [name, field, least, most, meaning] : shape_settings) {
    if (settings.shape.*field < least || settings.shape.*field > most)
      return out_of_range(std::string(name), least, most);
  }
  std::size_t bytes = 0;
  for (const auto& [name, spacing, size, chunks] : settings.structures) {
    if (spacing < structure_spacing_least || spacing > structure_spacing_most)
      return out_of_range("the spacing of the structure '" + name + "'", structure_spacing_least,
                          structure_spacing_most);
    if (std::min({size.x, size.y, size.z}) < 1 || std::max({size.x, size.y, size.z}) > structure_side_max)
      return out_of_range("each side of the structure '" + name + "'", 1, structure_side_max);
    for (const Buffer& chunk : chunks) bytes += chunk.size();
  }
  for (const Material& material : settings.materials) bytes += material.name.size() + sizeof material.traits;
  if (bytes <= structures_bytes_max) return {};
  return fail(Errc::too_large, "the structures take " + std::to_string(bytes) + " bytes, and may take " +
                                   std::to_string(structures_bytes_max));
}

}  // namespace worldhold
