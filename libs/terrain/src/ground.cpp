#include "ground.hpp"

namespace worldhold::terrain {
namespace {

constexpr int soil_depth = 4;
constexpr int smooth_band = 8;   // Above the steepest ground, densities reach this high.
constexpr int cave_cover = 7;    // Voxels between a cave and the surface, except at an opening.
constexpr int cave_taper = 4;    // A cave narrows to nothing over this many voxels below its roof.
constexpr int cave_girth = 170;  // In noise, for each voxel of that taper.

/// A field interpolated along x, for each row of knots in a chunk.
using Strips = std::array<Strip, chunk_knots>;

template <class V>
WORLDHOLD_KERNEL inline V strips_at(const Strips& strips, int x, int z) {
  const int row = z >> knot_bits;
  return between_knots(load_vector<V>(&strips[row][x]), load_vector<V>(&strips[row + 1][x]), z & (knot_step - 1));
}

WORLDHOLD_KERNEL inline Strips strips_of(const Site::Field& field) {
  Strips strips;
  for (int row = 0; row < chunk_knots; ++row) expand_knots(&field[Site::knot_at(0, row * knot_step)], strips[row]);
  return strips;
}

/// The rise over eight voxels, roughly, in the steepest direction.
Site::Field steepness_of(const Site::Field& height) {
  Site::Field steepness{};
  for (int i = Site::side; i < Site::side * (Site::side - 1); ++i) {
    steepness[i] = slope_of(height[i + 1] - height[i - 1], height[i + Site::side] - height[i - Site::side]);
  }
  return steepness;
}

/// Each column of a chunk, by z and then x.
struct Columns {
  using Sheet = std::array<Strip, chunk_side>;
  Sheet top;   // The y of the lowest voxel above the ground.
  Sheet roof;  // Caves stay below this y.
  Sheet surface, soil;
  Sheet fraction, flatness;  // For smooth land: how far above `top` the ground reaches, and see flatness_of.
};

template <class V>
WORLDHOLD_KERNEL inline void dress_columns(const Plan& plan, const Site& site, Columns& columns) {
  const Strips heights = strips_of(site.height);
  const Strips patches = strips_of(site.patch);
  const Strips openings = strips_of(site.opening);
  const Strips warmths = strips_of(site.warmth);
  const Strips slopes = strips_of(steepness_of(site.height));
  for (int z = 0; z < chunk_side; ++z) {
    for (int x = 0; x < chunk_side; x += lanes_of<V>) {
      const V height = strips_at<V>(heights, x, z);
      const V slope = strips_at<V>(slopes, x, z);
      const Dress<V> dress(plan, height, strips_at<V>(patches, x, z), slope, strips_at<V>(warmths, x, z));
      const V top = height >> height_bits;
      save_vector(&columns.top[z][x], top);
      save_vector(&columns.roof[z][x], top + (strips_at<V>(openings, x, z) >> height_bits) - spread<V>(cave_cover));
      save_vector(&columns.surface[z][x], dress.surface);
      save_vector(&columns.soil[z][x], dress.soil);
      if (!plan.smooth) continue;
      save_vector(&columns.fraction[z][x], height & spread<V>(metre - 1));
      save_vector(&columns.flatness[z][x], flatness_of(slope));
    }
  }
}

/// Two fields of noise at a chunk's knots, by y. A tunnel runs where both are near zero.
struct CaveKnots {
  using Level = std::array<std::int16_t, KnotSquare<chunk_knots>::padded>;
  std::array<Level, chunk_knots> a, b;
};

template <class V>
WORLDHOLD_KERNEL inline void sample_caves(const Plan& plan, VoxelPos origin, int levels, CaveKnots& caves) {
  static constexpr KnotSquare<chunk_knots> knots;
  for (int i = 0; i < knots.padded; i += lanes_of<V>) {
    const V x = load_vector<V>(&knots.x[i]) + origin.x;
    const V z = load_vector<V>(&knots.z[i]) + origin.z;
    ColumnNoise<V> a({11, 5, 9}, 21, plan.tunnels_a, x, z, origin.y);
    ColumnNoise<V> b({6, -10, 9}, 19, plan.tunnels_b, x, z, origin.y);
    ColumnNoise<V> chambers({3, 8, 9}, 15, plan.chambers, x, z, origin.y);
    for (int level = 0; level < levels; ++level) {
      const std::int32_t y = origin.y + level * knot_step;
      // Weakening both fields widens a tunnel into a chamber.
      const V strength = clamped(whole + chambers.at(y) * 3 / 2, whole / 3, whole);
      save_narrowed(&caves.a[level][i], scaled(a.at(y), strength));
      save_narrowed(&caves.b[level][i], scaled(b.at(y), strength));
    }
  }
}

struct CaveLevel {
  WORLDHOLD_KERNEL void expand(const CaveKnots& caves, int level) {
    for (int row = 0; row < chunk_knots; ++row) {
      expand_knots(&caves.a[level][row * chunk_knots], a[row]);
      expand_knots(&caves.b[level][row * chunk_knots], b[row]);
    }
  }

  Strips a, b;
};

constexpr MaterialId open_space_at(std::int32_t y) { return y < 0 ? materials::water : materials::air; }

/// Fills the four layers of voxels between two levels of knots.
template <class V, bool Smooth>
WORLDHOLD_KERNEL inline void fill_slab(const Columns& columns, int girth, const CaveLevel& lower,
                                       const CaveLevel& upper, std::int32_t first_y, MaterialId* out) {
  for (int z = 0; z < chunk_side; ++z) {
    for (int x = 0; x < chunk_side; x += lanes_of<V>) {
      const V top = load_vector<V>(&columns.top[z][x]);
      const V roof = load_vector<V>(&columns.roof[z][x]);
      const V surface = load_vector<V>(&columns.surface[z][x]);
      const V soil = load_vector<V>(&columns.soil[z][x]);
      const V lower_a = strips_at<V>(lower.a, x, z), upper_a = strips_at<V>(upper.a, x, z);
      const V lower_b = strips_at<V>(lower.b, x, z), upper_b = strips_at<V>(upper.b, x, z);
#pragma GCC unroll 4
      for (int step = 0; step < knot_step; ++step) {
        const std::int32_t y = first_y + step;
        const V depth = top - spread<V>(y);
        const V ground =
            choose(depth > spread<V>(soil_depth), materials::stone, choose(depth > (Smooth ? 2 : 1), soil, surface));
        const V a = magnitude(between_knots(lower_a, upper_a, step));
        const V b = magnitude(between_knots(lower_b, upper_b, step));
        const V room = clamped(roof - spread<V>(y), Smooth ? -cave_taper : 0, std::min(cave_taper, y - cave_floor_y));
        const V off_centre = a + b + greater(a, b);
        MaterialId* to = out + index_in_chunk({x, step, z});
        static_assert(materials::air == 0);
        if constexpr (Smooth) {
          const V below_surface =
              (clamped(depth - 1, -28, 28) << height_bits) + load_vector<V>(&columns.fraction[z][x]);
          const V from_cave = (off_centre - room * choose(room > 0, girth, cave_girth)) >> 2;
          const V density =
              clamped(lesser(below_surface * load_vector<V>(&columns.flatness[z][x]) >> 4, from_cave) + density_inside,
                      0, density_max);
          const V material = choose(depth > 0, ground & (density >= density_inside), open_space_at(y));
          save_vector(to, choose(density > 0, material << 8 | density | spread<V>(smooth_bit), material));
        } else {
          save_vector(to, choose(depth > 0, ground & ~(off_centre < room * spread<V>(girth)), open_space_at(y)));
        }
      }
    }
  }
}

}  // namespace

void lay_ground(const Plan& plan, VectorWidth width, const Site& site, DenseChunk& out) {
  constexpr int slab_volume = chunk_side * chunk_side * knot_step;
  const int slabs =
      std::clamp(site.highest + (plan.smooth ? smooth_band : 0) - site.origin.y + knot_step - 1, 0, chunk_side) /
      knot_step;
  std::fill(out.begin() + slabs * slab_volume, out.end(), materials::air);
  if (slabs == 0) return;
  with_vectors(width, [&]<int Bytes>() WORLDHOLD_KERNEL {
    Columns columns;
    dress_columns<Shorts<Bytes>>(plan, site, columns);
    CaveKnots caves;
    sample_caves<Ints<Bytes>>(plan, site.origin, slabs + 1, caves);
    std::array<CaveLevel, 2> levels;
    levels[0].expand(caves, 0);
    for (int slab = 0; slab < slabs; ++slab) {
      CaveLevel& upper = levels[(slab + 1) % 2];
      upper.expand(caves, slab + 1);
      const std::int32_t y = site.origin.y + slab * knot_step;
      const int girth = cave_girth * plan.shape.caves_percent / 100;
      plan.smooth
          ? fill_slab<Shorts<Bytes>, true>(columns, girth, levels[slab % 2], upper, y, &out[slab * slab_volume])
          : fill_slab<Shorts<Bytes>, false>(columns, girth, levels[slab % 2], upper, y, &out[slab * slab_volume]);
    }
  });
}

}  // namespace worldhold::terrain
