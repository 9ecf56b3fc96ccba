#pragma once

#include <bit>
#include <vector>

#include "noise.hpp"
#include "worldhold/terrain/settings.hpp"

namespace worldhold::terrain {

/// Heights are in 64ths of a voxel. Water fills what lies below 0.
inline constexpr int height_bits = 6;
inline constexpr std::int32_t metre = 1 << height_bits;
inline constexpr std::int32_t ground_y_min = -48;

/// Noise is above this on about that share of the land.
constexpr std::int32_t exceeded_on(std::int32_t percent) { return percent == 0 ? INT16_MAX : (50 - percent) * 42; }

/// All that the settings and the seed decide.
struct Plan {
  explicit Plan(const TerrainSettings& given) : settings(given), random(given.seed) {}

  const TerrainSettings settings;
  const TerrainShape shape = settings.shape;
  const bool smooth = settings.kind == TerrainKind::smooth;

  Random random;
  Salt lowlands{random}, downs{random}, hills{random}, knolls{random}, bumps{random};
  Salt ranges{random}, ridges{random}, spurs{random}, crags{random};
  Salt groves{random}, patches{random}, mouths{random};
  Salt tunnels_a{random}, tunnels_b{random}, chambers{random};
  std::uint64_t trees = random.next();
  /// A newcomer faces -z, across a meadow and a lake towards a mountain.
  std::int32_t lake_x = random.between(-45, 45);
  std::int32_t peak_x = random.between(-140, 140);
  Salt continents{random}, coasts{random}, massifs{random}, rivers{random}, bends{random}, climates{random};
  std::uint64_t plots = random.next();

  /// What mountains have beyond their ridges' own height.
  static constexpr std::int32_t ridges_metres = 146;
  std::int32_t massif_metres = std::max(shape.mountain_metres - ridges_metres, 0);
  std::int32_t ridges_share = std::min(shape.mountain_metres, ridges_metres) * whole / ridges_metres;
  std::int32_t hills_share = shape.hills_percent * whole / 100;
  std::int32_t ground_y_max = 78 + shape.mountain_metres;
  /// From here up there is only air.
  std::int32_t sky_y = ground_y_max + (shape == TerrainShape() && settings.structures.empty() ? 0 : structure_side_max);
  int continent_shift = static_cast<int>(std::bit_width(static_cast<std::uint32_t>(shape.continent_metres))) + 2;
  /// Heights above which grass gives way to rock, and rock to snow.
  std::int32_t snow_line = shape.snow_metres * metre, rock_line = snow_line - 18 * metre;
  std::int32_t desert_warmth = exceeded_on(shape.desert_percent), tundra_warmth = -exceeded_on(shape.tundra_percent);

  /// Each structure's voxels: x fastest, then z, then y.
  std::vector<std::vector<MaterialId>> structures;
};

}  // namespace worldhold::terrain
