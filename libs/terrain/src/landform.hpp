#pragma once

#include <algorithm>
#include <cstdlib>
#include "noise.hpp"
#include "plan.hpp"

// The shape of `hills` as fields over the ground plane, which can be sampled at any points.
namespace worldhold::terrain {

/// `whole` at the centre and 0 from `radius` on, with a broad top.
template <class V>
WORLDHOLD_KERNEL inline V dome(V x, V z, int radius) {
  const V dx = clamped(x, -radius, radius);
  const V dz = clamped(z, -radius, radius);
  return ease(greater(whole - ((dx * dx + dz * dz) * ((whole << 16) / (radius * radius) + 1) >> 16), 0));
}

/// Near `whole` along winding lines, and falling away from them.
template <class V>
WORLDHOLD_KERNEL inline V ridged(V noise) {
  const V crest = greater(whole - magnitude(noise), 0);
  return scaled(crest, crest);
}

template <class V>
WORLDHOLD_KERNEL inline bool any_above_zero(V value) {
  bool any = false;
  for (int lane = 0; lane < lanes_of<V>; ++lane) any |= value[lane] > 0;
  return any;
}

template <class V>
WORLDHOLD_KERNEL inline V mountain_height(const Plan& plan, V x, V z) {
  const V wild = ease(clamped(ground_noise({4, 3, 13}, plan.ranges, x, z) * 2 - 1200, 0, whole));
  V range = greater(scaled(wild, whole - dome(x, z, 520)), dome(x - plan.peak_x, z + 420, 270));
  V massif{};
  if (plan.massif_metres > 0) {
    // The greatest keep their distance from the spawn, but for one behind its own mountain.
    massif = greater(scaled(wild, whole - dome(x, z, 1300)), dome(x + 4 * plan.peak_x, z + 1500, 900));
    range = greater(range, massif);
  }
  if (!any_above_zero(range)) return V{};
  const V ridges = ridged(ground_noise({10, 3, 12}, plan.ridges, x, z));
  const V spurs = ridged(ground_noise({5, -6, 10}, plan.spurs, x, z));
  const V crags = ridged(ground_noise({9, 4, 9}, plan.crags, x, z));
  const V detail = scaled(spurs, 36 * metre) + scaled(crags, 14 * metre);
  const V height = scaled(12 * metre + scaled(ridges, 84 * metre) + scaled(detail, whole / 3 + ridges * 2 / 3), range);
  if (plan.massif_metres == 0) return scaled(height, plan.ridges_share);
  const V peaks = whole / 4 + ridged(ground_noise({3, 7, 13}, plan.massifs, x, z)) * 3 / 4;
  return height + scaled(scaled(peaks, plan.massif_metres * metre), scaled(massif, massif));
}

/// Lowers the land into the sea. Mountains end well before the coast.
template <class V>
WORLDHOLD_KERNEL inline void add_seas(const Plan& plan, V x, V z, V& lowland, V& mountains) {
  const V inland = ground_noise({7, 4, plan.continent_shift}, plan.continents, x, z) +
                   (ground_noise({3, 10, plan.continent_shift - 2}, plan.coasts, x, z) >> 2) +
                   2 * dome(x, z + 700, 2000) + exceeded_on(plan.shape.sea_percent) - 330;
  lowland = blend(lowland, -42 * metre, ease(clamped(inland * -4, 0, whole)));
  mountains = scaled(mountains, ease(clamped(inland * 3 + whole / 4, 0, whole)));
}

/// Rivers run at sea level, along the lines where a field of noise is zero.
template <class V>
WORLDHOLD_KERNEL inline void add_rivers(const Plan& plan, V x, V z, V& lowland, V& mountains) {
  const V away =
      magnitude(ground_noise({8, -3, 14}, plan.rivers, x, z) + (ground_noise({5, 7, 11}, plan.bends, x, z) >> 4)) +
      (dome(x, z + 200, 600) >> 1);
  mountains = scaled(mountains, ease(lesser(away * 4, whole)));
  lowland = blend(lesser(lowland, 4 * metre), lowland, ease(lesser(away * 10, whole)));
  lowland = blend(lesser(lowland, -8 * metre), lowland, ease(lesser(away * (6400 / plan.shape.rivers_percent), whole)));
}

template <class V>
WORLDHOLD_KERNEL inline V ground_height(const Plan& plan, V x, V z) {
  V broad = 11 * metre + scaled(ground_noise({5, 2, 12}, plan.lowlands, x, z), 20 * metre) +
            scaled(scaled(ground_noise({3, -9, 11}, plan.downs, x, z), 26 * metre), plan.hills_share);
  const V hills = ground_noise({9, 8, 10}, plan.hills, x, z);
  const V knolls = ground_noise({14, -3, 9}, plan.knolls, x, z);
  const V bumps = ground_noise({7, 13, 8}, plan.bumps, x, z);
  const V detail =
      scaled(scaled(hills, 12 * metre) + scaled(knolls, 3 * metre) + scaled(bumps, metre), plan.hills_share);

  const V home = dome(x, z, 130);
  const V valley = dome((x - plan.lake_x) * 3 >> 2, z + 115, 135);
  const V lake = dome((x - plan.lake_x + (hills >> 7)) * 5 >> 3, z + 108 + (knolls >> 9), 68);
  broad = blend(blend(blend(broad, 5 * metre, valley), 8 * metre, home), -8 * metre, lake);
  const V lookout = scaled(dome(x, z - 36, 84), 7 * metre);  // Tilts the meadow, so that the lake is in view.
  V height = broad + lookout + scaled(detail, whole - (home * 5 >> 3));
  V mountains = mountain_height(plan, x, z);
  if (plan.shape.sea_percent > 0) add_seas(plan, x, z, height, mountains);
  if (plan.shape.rivers_percent > 0) add_rivers(plan, x, z, height, mountains);
  height += mountains;
  // Whatever the noise does, the spawn is dry.
  height = greater(height, scaled(dome(x, z, 60), 64 * metre) - 59 * metre);
  // Halving the slope about the waterline makes beaches and shallows.
  height -= clamped(height, -5 * metre, 4 * metre) >> 1;
  return clamped(height, ground_y_min * metre, plan.ground_y_max * metre);
}

/// What covers the ground at some points.
template <class V>
struct Cover {
  WORLDHOLD_KERNEL Cover(const Plan& plan, V x, V z, V height)
      : patch(clamped(ground_noise({11, -5, 8}, plan.patches, x, z), -whole, whole)),
        grove(clamped(ground_noise({6, 5, 10}, plan.groves, x, z) + (patch >> 2) - dome(x, z, 56), -whole, whole)),
        opening(clamped(
            lesser(ground_noise({2, 11, 10}, plan.mouths, x, z) - 900 - 4 * dome(x, z, 110), 2 * (height - 8 * metre)),
            0, 12 * metre)) {
    if (plan.shape.desert_percent + plan.shape.tundra_percent == 0) return;
    warmth = scaled(ground_noise({4, 9, 14}, plan.climates, x, z) + (patch >> 5), whole - dome(x, z, 900));
  }

  V patch;    // Frays the borders between materials.
  V grove;    // Trees stand thick where it is well above 0.
  V opening;  // How much higher than elsewhere caves may reach; never by the water or the spawn.
  V warmth{};
};

/// The top layer of the ground and what lies under it. It takes 16-bit lanes, and a slope is the rise over eight
/// voxels.
template <class V>
struct Dress {
  WORLDHOLD_KERNEL Dress(const Plan& plan, V height, V patch, V bare_slope, V warmth) {
    const V slope = bare_slope + (patch >> 5);
    const V altitude = lesser(height + (patch >> 2), 360 * metre);
    const V shore = height + (patch >> 6) < spread<V>(metre + metre / 2);
    const V bare = (slope > spread<V>(9 * metre)) | (altitude + (slope << 1) > spread<V>(plan.rock_line + 8 * metre));
    const V desert = warmth > spread<V>(plan.desert_warmth);
    const V snowy = ((altitude - slope > spread<V>(plan.snow_line - 8 * metre)) & (slope < spread<V>(15 * metre))) |
                    ((warmth < spread<V>(plan.tundra_warmth)) & ~bare);
    const V bed = choose((altitude < spread<V>(-6 * metre)) & (height < spread<V>(-3 * metre)),
                         choose(patch < -1200, materials::clay, materials::gravel), materials::sand);
    const V rock = choose((patch < -1500) & (slope < spread<V>(8 * metre)), materials::gravel, materials::stone);
    const V dry = choose(bare, materials::clay, materials::sand);
    surface =
        choose(shore, bed, choose(snowy, materials::snow, choose(desert, dry, choose(bare, rock, materials::grass))));
    soil = choose(shore, bed,
                  choose(snowy, materials::snow, choose(desert, dry, choose(bare, materials::stone, materials::dirt))));
  }

  V surface, soil;
};

/// From 4 to 16: the sixteenths of a height above such a slope that are the distance to it.
template <class V>
WORLDHOLD_KERNEL inline V flatness_of(V slope) {
  V flatness = spread<V>(16);
  for (const int rise : {2, 4, 6, 8, 10, 12, 14, 16, 19, 22, 26, 31}) flatness += slope > spread<V>(rise * metre);
  return flatness;
}

/// The larger of two rises, and half of the other.
inline std::int16_t slope_of(int along_x, int along_z) {
  const auto [less, more] = std::minmax({std::abs(along_x), std::abs(along_z)});
  return static_cast<std::int16_t>(std::min(more + less / 2, whole));
}

/// What decides whether something grows at a place.
struct Spot {
  int height, rise, patch, grove, opening, warmth;  // The rise is over four voxels.
};

}  // namespace worldhold::terrain
