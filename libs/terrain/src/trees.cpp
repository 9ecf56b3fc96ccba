#include "trees.hpp"

#include "ground.hpp"

namespace worldhold::terrain {
namespace {

/// Each square plot holds one tree at most. Nothing spreads further from its root than a site's margin.
constexpr int plot_side = 6;
constexpr int spread_max = knot_step;
/// Nothing is rooted this near the spawn.
constexpr int clearing_radius = 20;

constexpr std::int32_t plot_of(std::int32_t voxel) { return (voxel - (voxel < 0 ? plot_side - 1 : 0)) / plot_side; }

/// Draws shapes, placed from one root, into a chunk.
class Sketch {
 public:
  Sketch(DenseChunk& out, VoxelPos root, std::uint64_t texture) : out_(out), root_(root), texture_(texture) {}

  /// An upright line of wood.
  void trunk(VoxelPos foot, int height) {
    for (int y = 0; y < height; ++y) {
      const VoxelPos at = root_ + foot + VoxelPos{0, y, 0};
      if (chunk_of(at) == ChunkPos{}) draw(out_[index_in_chunk(at)], materials::wood);
    }
  }

  /// A level disc with a ragged rim. Its area is about 3 `size`.
  void disc(VoxelPos centre, int size, MaterialId material = materials::leaves) {
    const VoxelPos at = root_ + centre;
    if (at.y < 0 || at.y >= chunk_side) return;
    int reach = 0;
    while ((reach + 1) * (reach + 1) <= size) ++reach;
    const std::uint64_t gaps = mix_bits(texture_ + hash_bits(centre));
    for (int z = std::max(-reach, -at.z); z <= std::min(reach, chunk_side - 1 - at.z); ++z) {
      for (int x = std::max(-reach, -at.x); x <= std::min(reach, chunk_side - 1 - at.x); ++x) {
        const int distance = x * x + z * z;
        const bool gap = distance > 2 && (gaps >> ((x * 2 + z * 14) & 62) & 3) == 0;
        if (distance + (gap ? reach : 0) <= size) draw(out_[index_in_chunk(at + VoxelPos{x, 0, z})], material);
      }
    }
  }

  /// An ellipsoid of 2 `half_height` + 1 discs.
  void ball(VoxelPos centre, int size, int half_height, MaterialId material = materials::leaves) {
    const int ends = (2 * half_height + 1) * (2 * half_height + 1);
    for (int y = -half_height; y <= half_height; ++y) {
      disc(centre + VoxelPos{0, y, 0}, size - size * 4 * y * y / ends, material);
    }
  }

 private:
  static void draw(MaterialId& voxel, MaterialId material) {
    if (voxel == materials::air || voxel == materials::leaves) voxel = material;
  }

  DenseChunk& out_;
  VoxelPos root_;
  std::uint64_t texture_;
};

void draw_round_tree(Sketch& sketch, Random& random) {
  const int height = random.between(5, 7);
  sketch.trunk({}, height + 1);
  sketch.ball({0, height, 0}, random.between(6, 11), 2);
}

void draw_oak(Sketch& sketch, Random& random) {
  const int height = random.between(7, 10);
  sketch.trunk({}, height);
  sketch.ball({0, height, 0}, random.between(10, 15), 2);
  VoxelPos side{1, 0, random.between(0, 1)};
  for (int quarter = 0; quarter < 4; ++quarter, side = {-side.z, 0, side.x}) {
    if (random.below(4) == 0) continue;
    const VoxelPos fork{0, height - random.between(2, 3), 0};
    sketch.trunk(fork + side, 1);
    sketch.ball(fork + side + side + VoxelPos{0, 1, 0}, random.between(5, 8), 1);
  }
}

void draw_poplar(Sketch& sketch, Random& random) {
  const int half_height = random.between(3, 5);
  sketch.trunk({}, half_height + 5);
  sketch.ball({0, half_height + 3, 0}, random.between(4, 5), half_height);
  sketch.disc({0, 2 * half_height + 4, 0}, 0);
}

void draw_pine(Sketch& sketch, Random& random) {
  const int tiers = random.between(7, 13);
  sketch.trunk({}, tiers + 1);
  for (int down = 0; down < tiers; ++down) {
    const int size = (down + 3) * (down + 3) / 16;
    sketch.disc({0, tiers + 2 - down, 0}, down % 2 == 0 ? size : size / 3);
  }
}

void draw_bush(Sketch& sketch, Random& random) { sketch.ball({}, random.between(2, 4), 1); }

void draw_boulder(Sketch& sketch, Random& random) { sketch.ball({}, random.between(2, 5), 1, materials::cobble); }

using Shape = void (*)(Sketch&, Random&);

/// What grows at a place in the site, if anything.
Shape shape_at(const Site& site, int x, int z, int height, Random& random) {
  const int knot = Site::knot_at(x, z);
  const int rise = std::abs(site.height[knot + 1] - site.height[knot]) +
                   std::abs(site.height[knot + Site::side] - site.height[knot]);
  const int patch = site.patch[knot];
  if (height < 3 * metre + metre / 4 || height + patch / 4 + 2 * rise > rock_line || rise > 4 * metre ||
      Site::value_at(site.opening, x, z) > 4 * metre) {
    return nullptr;
  }
  const int grove = site.grove[knot];
  const auto roll = static_cast<int>(random.below(1000));
  if (roll >= std::clamp((grove - 350) * 3 / 4, 12, 760)) {
    if (roll >= 995) return draw_boulder;
    return roll >= 960 && grove > 0 ? draw_bush : nullptr;
  }
  if (height + patch / 2 + random.between(-8, 8) * metre > 32 * metre) return draw_pine;
  if (grove < 500 || random.below(4) == 0) return draw_oak;
  return patch + random.between(-1500, 1500) > 1200 ? draw_poplar : draw_round_tree;
}

}  // namespace

void plant_trees(const Plan& plan, const Site& site, DenseChunk& out) {
  const VoxelBox roots{{-spread_max, -tree_height_max, -spread_max},
                       {chunk_side + spread_max - 1, chunk_side, chunk_side + spread_max - 1}};
  const VoxelPos first = site.origin + roots.min;
  const VoxelPos last = site.origin + roots.max;
  const VoxelBox plots{{plot_of(first.x), 0, plot_of(first.z)}, {plot_of(last.x), 0, plot_of(last.z)}};
  plots.for_each([&](VoxelPos plot) {
    Random random(plan.trees + hash_bits(plot));
    // The last row and column of a plot stay free, so that one can walk between any two trunks.
    const std::int64_t x = plot.x * plot_side + random.between(0, plot_side - 2);
    const std::int64_t z = plot.z * plot_side + random.between(0, plot_side - 2);
    VoxelPos root{static_cast<int>(x - site.origin.x), 0, static_cast<int>(z - site.origin.z)};
    if (!roots.contains(root) || x * x + z * z < clearing_radius * clearing_radius) return;
    const int height = Site::value_at(site.height, root.x, root.z);
    root.y = (height >> height_bits) - site.origin.y;
    if (!roots.contains(root)) return;
    if (const Shape draw = shape_at(site, root.x, root.z, height, random)) {
      Sketch sketch(out, root, random.next());
      draw(sketch, random);
    }
  });
}

}  // namespace worldhold::terrain
