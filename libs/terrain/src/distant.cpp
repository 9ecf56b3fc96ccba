#include <algorithm>
#include <memory>

#include "distant.hpp"
#include "trees.hpp"

namespace worldhold::terrain {
namespace {

/// Above this level a tree is smaller than a cell, and a forest only colours the ground.
constexpr int single_trees_level_max = 2;

/// The landform at the centres of a node's columns, border included.
struct Relief {
  static constexpr int count = bordered_side * bordered_side, padded = (count + 15) / 16 * 16;
  using Field = std::array<std::int16_t, padded>;

  Relief(const Plan& plan, VectorWidth width, NodePos node, bool with_cover) : level(node.level) {
    std::array<std::int32_t, padded> xs{}, zs{};
    const Canvas canvas{nullptr, node.voxels().min, level};
    for (int i = 0; i < count; ++i) {
      xs[i] = canvas.origin.x + canvas.centre_of(i % bordered_side - 1);
      zs[i] = canvas.origin.z + canvas.centre_of(i / bordered_side - 1);
    }
    with_vectors(width, [&]<int Bytes>() WORLDHOLD_KERNEL {
      using V = Ints<Bytes>;
      for (int i = 0; i < padded; i += lanes_of<V>) {
        const V x = load_vector<V>(&xs[i]), z = load_vector<V>(&zs[i]), ground = ground_height(plan, x, z);
        save_narrowed(&height[i], ground);
        if (!with_cover) continue;
        const Cover<V> cover(plan, x, z, ground);
        save_narrowed(&patch[i], cover.patch);
        save_narrowed(&grove[i], cover.grove);
        save_narrowed(&opening[i], cover.opening);
        save_narrowed(&warmth[i], cover.warmth);
      }
    });
    if (with_cover) dress(plan);
  }

  /// Over eight voxels, along x with a stride of 1 and along z with that of a row.
  int rise(int i, int stride) const {
    const int along = i / stride % bordered_side, back = along > 0 ? 1 : 0, ahead = along < bordered_side - 1 ? 1 : 0;
    return (height[i + ahead * stride] - height[i - back * stride]) * 8 / ((back + ahead) << level);
  }

  void dress(const Plan& plan) {
    for (int i = 0; i < count; ++i) flatness[i] = slope_of(rise(i, 1), rise(i, bordered_side));
    using V = Shorts<16>;
    for (int i = 0; i < padded; i += lanes_of<V>) {
      const V slope = load_vector<V>(&flatness[i]);
      const Dress<V> dressed(plan, load_vector<V>(&height[i]), load_vector<V>(&patch[i]), slope,
                             load_vector<V>(&warmth[i]));
      save_vector(&surface[i], dressed.surface);
      save_vector(&soil[i], dressed.soil);
      save_vector(&flatness[i], flatness_of(slope));
    }
  }

  Spot spot(int i) const {
    return {height[i], (std::abs(rise(i, 1)) + std::abs(rise(i, bordered_side))) / 2, patch[i], grove[i], opening[i],
            warmth[i]};
  }

  const int level;
  Field height{}, patch{}, grove{}, opening{}, warmth{}, surface{}, soil{}, flatness{};
};

void cover_with_forest(const Plan& plan, NodePos node, Relief& relief) {
  for (int i = 0; i < Relief::count; ++i) {
    const VoxelPos cell{node.at.x * chunk_side + i % bordered_side, node.level,
                        node.at.z * chunk_side + i / bordered_side};
    if (static_cast<int>(mix_bits(hash_bits(cell)) % 600) >= tree_permille(plan, relief.spot(i))) continue;
    relief.surface[i] = materials::leaves;
    relief.height[i] += 6 * metre;
  }
}

/// `first` is the y of the lowest cell, in cells.
void fill_column(const Plan& plan, const Relief& relief, int i, std::int32_t first, MaterialId* out) {
  const int level = relief.level, height = relief.height[i] - (plan.smooth ? metre / 2 : 0);
  // In 64ths of a cell above the centre of cell 0. However shallow the water, it keeps a cell.
  const int above =
      std::min((height >> level) - metre / 2, height < 0 ? -metre - 1 + (plan.smooth ? metre / 2 : 0) : INT32_MAX);
  for (int cell = first; cell < first + bordered_side; ++cell, out += Relief::count) {
    const int depth = std::clamp(above - cell * metre, -32 * metre, 32 * metre);
    MaterialId material = cell < 0 ? materials::water : materials::air;
    if (depth >= 0)
      material = depth < (plan.smooth ? 2 : 1) * metre ? relief.surface[i]
                 : depth << level < 4 * metre          ? relief.soil[i]
                                                       : std::int16_t{materials::stone};
    *out = smooth_voxel(
        material, plan.smooth ? std::clamp(density_inside + (depth * relief.flatness[i] >> 4), 0, density_max) : 0);
  }
}

}  // namespace

void lay_distant_land(const Plan& plan, VectorWidth width, NodePos node, BorderedVoxels& out) {
  const std::int32_t first = node.at.y * chunk_side - 1;
  if (const TerrainKind kind = plan.settings.kind; kind == TerrainKind::flat || kind == TerrainKind::empty) {
    for (int y = first; y < first + bordered_side; ++y) {
      const MaterialId material = kind == TerrainKind::empty || y >= 0 ? materials::air
                                  : y == -1                            ? materials::grass
                                                                       : materials::stone;
      std::fill_n(&out[(y - first) * Relief::count], Relief::count, material);
    }
    return;
  }
  const auto relief = std::make_unique<Relief>(plan, width, node, true);
  if (node.level > single_trees_level_max) cover_with_forest(plan, node, *relief);
  for (int i = 0; i < Relief::count; ++i) fill_column(plan, *relief, i, first, &out[i]);
  const Canvas canvas{out.data(), node.voxels().min, node.level};
  if (canvas.step() > structure_side_max / 2) return;
  const std::vector<Placed> structures = structures_near(plan, node.voxels());
  const auto spot_at = [&](int x, int z) {
    const auto cell = [&](int along) { return std::clamp(along >> node.level, -1, chunk_side) + 1; };
    return relief->spot(cell(z) * bordered_side + cell(x));
  };
  if (node.level <= single_trees_level_max) plant_trees(plan, spot_at, structures, canvas);
  raise_structures(structures, canvas);
}

HeightRange distant_heights(const Plan& plan, VectorWidth width, NodePos column) {
  if (plan.settings.kind == TerrainKind::empty) return {INT32_MIN, INT32_MIN};
  if (plan.settings.kind == TerrainKind::flat) return {-1, 0};
  const auto relief = std::make_unique<Relief>(plan, width, column, false);
  const auto [lowest, highest] = std::minmax_element(relief->height.begin(), relief->height.begin() + Relief::count);
  // A finer node beside it may lay a few cells of its side bare.
  const std::int32_t cell = 1 << column.level,
                     standing = plan.structures.empty() ? tree_height_max : structure_side_max + tree_height_max;
  return {(*lowest >> height_bits) - 3 * cell, std::max(*highest >> height_bits, -standing) + standing + cell};
}

}  // namespace worldhold::terrain
