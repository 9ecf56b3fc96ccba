#include "trees.hpp"

#include "ground.hpp"
#include "knots.hpp"

namespace worldhold::terrain {
namespace {

/// Each square plot holds one tree at most. Nothing spreads further from its root than a site's margin.
constexpr int plot_side = 6;
constexpr int spread_max = knot_step;
/// Nothing is rooted this near the spawn.
constexpr int clearing_radius = 20;

constexpr std::int32_t plot_of(std::int32_t voxel) { return (voxel - (voxel < 0 ? plot_side - 1 : 0)) / plot_side; }

/// Draws shapes, placed from one root.
class Sketch {
 public:
  Sketch(const Canvas& canvas, VoxelPos root, std::uint64_t texture)
      : canvas_(canvas), root_(root), texture_(texture) {}

  /// An upright line.
  void trunk(VoxelPos foot, int height, MaterialId material = materials::wood) {
    const VoxelPos at = root_ + foot;
    if (canvas_.level > 1 || !canvas_.covers(at.x) || !canvas_.covers(at.z)) return;
    // In coarser cells its top would stick out of the crown.
    const int top = at.y + (height >> canvas_.level) - 1;
    for (int y = canvas_.first_from(at.y); y <= canvas_.last_until(top); y += canvas_.step())
      draw({at.x, y, at.z}, material);
  }

  /// A level disc with a ragged rim. Its area is about 3 `size`.
  void disc(VoxelPos centre, int size, MaterialId material = materials::leaves) {
    const VoxelPos at = root_ + centre;
    if (canvas_.first_from(at.y) != at.y || !canvas_.covers(at.y)) return;
    int reach = 0;
    while ((reach + 1) * (reach + 1) <= size) ++reach;
    const std::uint64_t gaps = mix_bits(texture_ + hash_bits(centre));
    const int step = canvas_.step(), x_first = canvas_.first_from(at.x - reach) - at.x,
              x_last = canvas_.last_until(at.x + reach) - at.x;
    for (int z = canvas_.first_from(at.z - reach) - at.z, z_last = canvas_.last_until(at.z + reach) - at.z; z <= z_last;
         z += step) {
      for (int x = x_first; x <= x_last; x += step) {
        const int distance = x * x + z * z;
        const bool gap = distance > 2 && (gaps >> ((x * 2 + z * 14) & 62) & 3) == 0;
        if (distance + (gap ? reach : 0) <= size) draw(at + VoxelPos{x, 0, z}, material);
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
  void draw(VoxelPos at, MaterialId material) const {
    MaterialId& voxel = canvas_.at(at);
    if (base_material(voxel) == materials::air || voxel == materials::leaves) voxel = material;
  }

  const Canvas canvas_;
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

void draw_cactus(Sketch& sketch, Random& random) { sketch.trunk({}, random.between(2, 4), materials::leaves); }

using Shape = void (*)(Sketch&, Random&);

/// What grows there, if anything.
Shape shape_at(const Plan& plan, const Spot& spot, Random& random) {
  const int chance = tree_permille(plan, spot);
  if (chance < 0) return nullptr;
  const auto roll = static_cast<int>(random.below(1000));
  if (roll >= chance) {
    if (roll >= 995) return draw_boulder;
    if (spot.warmth > plan.desert_warmth) return roll >= 980 && plan.shape.forest_percent > 0 ? draw_cactus : nullptr;
    return roll >= 960 && spot.grove > 0 && chance > 0 ? draw_bush : nullptr;
  }
  if (spot.warmth < plan.tundra_warmth + 300 ||
      spot.height + spot.patch / 2 + random.between(-8, 8) * metre > 32 * metre)
    return draw_pine;
  if (spot.grove < 500 || random.below(4) == 0) return draw_oak;
  return spot.patch + random.between(-1500, 1500) > 1200 ? draw_poplar : draw_round_tree;
}

}  // namespace

int tree_permille(const Plan& plan, const Spot& spot) {
  if (spot.height < 3 * metre + metre / 4 || spot.height + spot.patch / 4 + 2 * spot.rise > plan.rock_line ||
      spot.rise > 4 * metre || spot.opening > 4 * metre)
    return -1;
  return spot.warmth > plan.desert_warmth
             ? 0
             : std::min(std::clamp((spot.grove - 350) * 3 / 4, 12, 760) * plan.shape.forest_percent / 100, 950);
}

void plant_trees(const Plan& plan, const std::function<Spot(int, int)>& spot_at, std::span<const Placed> structures,
                 const Canvas& canvas) {
  const int side = chunk_side * canvas.step();
  const VoxelBox roots{{-spread_max, -tree_height_max, -spread_max},
                       {side + spread_max - 1, side, side + spread_max - 1}};
  const VoxelPos first = canvas.origin + roots.min;
  const VoxelPos last = canvas.origin + roots.max;
  const VoxelBox plots{{plot_of(first.x), 0, plot_of(first.z)}, {plot_of(last.x), 0, plot_of(last.z)}};
  plots.for_each([&](VoxelPos plot) {
    Random random(plan.trees + hash_bits(plot));
    // The last row and column of a plot stay free, so that one can walk between any two trunks.
    const std::int64_t x = plot.x * plot_side + random.between(0, plot_side - 2);
    const std::int64_t z = plot.z * plot_side + random.between(0, plot_side - 2);
    VoxelPos root{static_cast<int>(x - canvas.origin.x), 0, static_cast<int>(z - canvas.origin.z)};
    const auto crowds = [&](const Placed& placed) {
      return placed.is_within(spread_max, static_cast<int>(x), static_cast<int>(z));
    };
    if (!roots.contains(root) || x * x + z * z < clearing_radius * clearing_radius ||
        std::any_of(structures.begin(), structures.end(), crowds))
      return;
    const Spot spot = spot_at(root.x, root.z);
    root.y = (spot.height >> height_bits) - canvas.origin.y;
    if (!roots.contains(root)) return;
    if (const Shape draw = shape_at(plan, spot, random)) {
      Sketch sketch(canvas, root, random.next());
      draw(sketch, random);
    }
  });
}

}  // namespace worldhold::terrain
