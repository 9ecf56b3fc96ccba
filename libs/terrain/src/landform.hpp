#pragma once

#include "noise.hpp"

// The shape of `hills` as fields over the ground plane, which can be sampled at any points.
namespace worldhold::terrain {

/// Heights are in 64ths of a voxel. Water fills what lies below 0.
inline constexpr int height_bits = 6;
inline constexpr std::int32_t metre = 1 << height_bits;
inline constexpr std::int32_t ground_y_min = -48;
inline constexpr std::int32_t ground_y_max = 224;

/// All that a seed decides.
struct Plan {
  explicit Plan(std::uint64_t seed) : random(seed) {}

  Random random;
  Salt lowlands{random}, downs{random}, hills{random}, knolls{random}, bumps{random};
  Salt ranges{random}, ridges{random}, spurs{random}, crags{random};
  Salt groves{random}, patches{random}, mouths{random};
  Salt tunnels_a{random}, tunnels_b{random}, chambers{random};
  std::uint64_t trees = random.next();
  /// A newcomer faces -z, across a meadow and a lake towards a mountain.
  std::int32_t lake_x = random.between(-45, 45);
  std::int32_t peak_x = random.between(-140, 140);
};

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
  const V range = greater(scaled(wild, whole - dome(x, z, 520)), dome(x - plan.peak_x, z + 420, 270));
  if (!any_above_zero(range)) return V{};
  const V ridges = ridged(ground_noise({10, 3, 12}, plan.ridges, x, z));
  const V spurs = ridged(ground_noise({5, -6, 10}, plan.spurs, x, z));
  const V crags = ridged(ground_noise({9, 4, 9}, plan.crags, x, z));
  const V detail = scaled(spurs, 36 * metre) + scaled(crags, 14 * metre);
  return scaled(12 * metre + scaled(ridges, 84 * metre) + scaled(detail, whole / 3 + ridges * 2 / 3), range);
}

template <class V>
WORLDHOLD_KERNEL inline V ground_height(const Plan& plan, V x, V z) {
  V broad = 11 * metre + scaled(ground_noise({5, 2, 12}, plan.lowlands, x, z), 20 * metre) +
            scaled(ground_noise({3, -9, 11}, plan.downs, x, z), 26 * metre);
  const V hills = ground_noise({9, 8, 10}, plan.hills, x, z);
  const V knolls = ground_noise({14, -3, 9}, plan.knolls, x, z);
  const V bumps = ground_noise({7, 13, 8}, plan.bumps, x, z);
  const V detail = scaled(hills, 12 * metre) + scaled(knolls, 3 * metre) + scaled(bumps, metre);

  const V home = dome(x, z, 130);
  const V valley = dome((x - plan.lake_x) * 3 >> 2, z + 115, 135);
  const V lake = dome((x - plan.lake_x + (hills >> 7)) * 5 >> 3, z + 108 + (knolls >> 9), 68);
  broad = blend(blend(blend(broad, 5 * metre, valley), 8 * metre, home), -8 * metre, lake);
  const V lookout = scaled(dome(x, z - 36, 84), 7 * metre);  // Tilts the meadow, so that the lake is in view.
  V height = broad + lookout + scaled(detail, whole - (home * 5 >> 3)) + mountain_height(plan, x, z);
  // Whatever the noise does, the spawn is dry.
  height = greater(height, scaled(dome(x, z, 60), 64 * metre) - 59 * metre);
  // Halving the slope about the waterline makes beaches and shallows.
  height -= clamped(height, -5 * metre, 4 * metre) >> 1;
  return clamped(height, ground_y_min * metre, ground_y_max * metre);
}

/// What covers the ground at some points.
template <class V>
struct Cover {
  WORLDHOLD_KERNEL Cover(const Plan& plan, V x, V z, V height)
      : patch(clamped(ground_noise({11, -5, 8}, plan.patches, x, z), -whole, whole)),
        grove(clamped(ground_noise({6, 5, 10}, plan.groves, x, z) + (patch >> 2) - dome(x, z, 56), -whole, whole)),
        opening(clamped(
            lesser(ground_noise({2, 11, 10}, plan.mouths, x, z) - 900 - 4 * dome(x, z, 110), 2 * (height - 8 * metre)),
            0, 12 * metre)) {}

  V patch;    // Frays the borders between materials.
  V grove;    // Trees stand thick where it is well above 0.
  V opening;  // How much higher than elsewhere caves may reach; never by the water or the spawn.
};

}  // namespace worldhold::terrain
