#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "worldhold/base/bytes.hpp"
#include "worldhold/base/error.hpp"
#include "worldhold/voxel/coords.hpp"
#include "worldhold/voxel/material.hpp"

namespace worldhold {

/// `smooth` is `hills` with densities.
enum class TerrainKind : std::uint8_t { hills, flat, empty, smooth };
inline constexpr std::string_view terrain_kind_names[] = {"hills", "flat", "empty", "smooth"};

inline constexpr std::uint16_t terrain_version_newest = 1;

/// Of hills and smooth land. The defaults give a mild land without seas, rivers or climates.
struct TerrainShape {
  std::int32_t sea_percent = 0, continent_metres = 8192;
  std::int32_t mountain_metres = 146, snow_metres = 88, hills_percent = 100;
  std::int32_t rivers_percent = 0, caves_percent = 100;
  std::int32_t forest_percent = 100, desert_percent = 0, tundra_percent = 0;
  bool operator==(const TerrainShape&) const = default;
};

/// What a new world gets.
inline constexpr TerrainShape varied_land{.sea_percent = 35,
                                          .mountain_metres = 360,
                                          .snow_metres = 130,
                                          .rivers_percent = 100,
                                          .desert_percent = 15,
                                          .tundra_percent = 12};

struct ShapeSetting {
  std::string_view name;
  std::int32_t TerrainShape::*field;
  std::int32_t least, most;
  std::string_view meaning;
};

inline constexpr ShapeSetting shape_settings[] = {
    {"terrain_sea_percent", &TerrainShape::sea_percent, 0, 90, "About how much of the world is sea."},
    {"terrain_continent_metres", &TerrainShape::continent_metres, 1024, 262'144,
     "About how wide continents are, rounded down to a power of two."},
    {"terrain_mountain_metres", &TerrainShape::mountain_metres, 0, 400, "How far mountains rise at most."},
    {"terrain_snow_metres", &TerrainShape::snow_metres, 20, 340, "The height of the snow line."},
    {"terrain_hills_percent", &TerrainShape::hills_percent, 0, 300,
     "The height of hills; 100 is usual, here and in the next three."},
    {"terrain_rivers_percent", &TerrainShape::rivers_percent, 0, 400, "The width of rivers."},
    {"terrain_caves_percent", &TerrainShape::caves_percent, 0, 200, "The width of caves."},
    {"terrain_forest_percent", &TerrainShape::forest_percent, 0, 400, "How thick trees stand."},
    {"terrain_desert_percent", &TerrainShape::desert_percent, 0, 50, "About how much of the land is desert."},
    {"terrain_tundra_percent", &TerrainShape::tundra_percent, 0, 50, "About how much of the land lies under snow."},
};

inline constexpr std::int32_t structure_side_max = 64, structure_spacing_least = 96, structure_spacing_most = 1 << 20;
/// Of all together, encoded. Every client is sent them as it joins.
inline constexpr std::size_t structures_bytes_max = 48 << 10;

/// A build that stands at most once in each square of `spacing` metres, on dry and level ground.
struct Structure {
  std::string name;
  std::int32_t spacing = 0;
  VoxelPos size;
  /// The overlays of the chunks that it would cover from the origin, in the order of GridBox::for_each.
  std::vector<Buffer> chunks;
  bool operator==(const Structure&) const = default;
};

/// A world pins these for good, since its edits lie on top of what they give.
struct TerrainSettings {
  std::uint16_t version = terrain_version_newest;
  TerrainKind kind = TerrainKind::hills;
  std::uint64_t seed = 0;
  TerrainShape shape;
  std::vector<Structure> structures;
  /// Those of the structures, which take the ids after the chest's.
  std::vector<Material> materials;
  bool operator==(const TerrainSettings&) const = default;
};

Result<TerrainKind> parse_terrain_kind(std::string_view name);
std::string_view name_of(TerrainKind kind);
/// Names the first setting that is out of its range.
[[nodiscard]] Result<void> check_terrain(const TerrainSettings& settings);

}  // namespace worldhold
