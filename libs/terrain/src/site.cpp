#include "site.hpp"

namespace worldhold::terrain {
namespace {

/// Calls `sample(first knot, x, z)` with vectors of the site's knots.
template <class Sample>
void for_site_knots(VectorWidth width, VoxelPos origin, const Sample& sample) {
  static constexpr KnotSquare<Site::side> knots;
  with_vectors(width, [&]<int Bytes>() WORLDHOLD_KERNEL {
    using V = Ints<Bytes>;
    for (int i = 0; i < knots.padded; i += lanes_of<V>) {
      sample(i, load_vector<V>(&knots.x[i]) + (origin.x - knot_step),
             load_vector<V>(&knots.z[i]) + (origin.z - knot_step));
    }
  });
}

int inside_cell(std::array<int, 4> corners, int x, int z) {
  return between_knots(between_knots(corners[0], corners[1], x & (knot_step - 1)),
                       between_knots(corners[2], corners[3], x & (knot_step - 1)), z & (knot_step - 1));
}

}  // namespace

Site::Site(const Plan& plan, VectorWidth width, ChunkPos chunk) : origin(origin_of(chunk)) {
  for_site_knots(width, origin,
                 [&](int i, auto x, auto z) WORLDHOLD_KERNEL { save_narrowed(&height[i], ground_height(plan, x, z)); });
  std::int16_t most = 0;
  for (const std::int16_t knot : height) most = std::max(most, knot);
  highest = most >> height_bits;
}

void Site::sample_cover(const Plan& plan, VectorWidth width) {
  for_site_knots(width, origin, [&]<class V>(int i, V x, V z) WORLDHOLD_KERNEL {
    const Cover<V> cover(plan, x, z, __builtin_convertvector(load_vector<Shorts<sizeof(V) / 2>>(&height[i]), V));
    save_narrowed(&patch[i], cover.patch);
    save_narrowed(&grove[i], cover.grove);
    save_narrowed(&opening[i], cover.opening);
    save_narrowed(&warmth[i], cover.warmth);
  });
}

int Site::value_at(const Field& field, int x, int z) {
  const int knot = knot_at(x, z);
  return inside_cell({field[knot], field[knot + 1], field[knot + side], field[knot + side + 1]}, x, z);
}

Spot Site::spot_at(int x, int z) const {
  const int knot = knot_at(x, z);
  const int rise = std::abs(height[knot + 1] - height[knot]) + std::abs(height[knot + side] - height[knot]);
  return {value_at(height, x, z), rise, patch[knot], grove[knot], value_at(opening, x, z), warmth[knot]};
}

std::int32_t ground_top(const Plan& plan, std::int32_t x, std::int32_t z) {
  using V = Ints<16>;
  const V corners = ground_height(plan, V{0, knot_step, 0, knot_step} + (x & -knot_step),
                                  V{0, 0, knot_step, knot_step} + (z & -knot_step));
  return inside_cell({corners[0], corners[1], corners[2], corners[3]}, x, z) >> height_bits;
}

}  // namespace worldhold::terrain
