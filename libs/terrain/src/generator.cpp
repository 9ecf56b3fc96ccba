#include "worldhold/terrain/generator.hpp"

#include <array>
#include <string>

#include "distant.hpp"
#include "ground.hpp"
#include "structures.hpp"
#include "trees.hpp"

namespace worldhold {
namespace {

/// `flat` has one layer of grass over this many of dirt.
constexpr int flat_dirt_depth = 3;

/// What the height of a chunk tells alone.
std::optional<MaterialId> uniform_by_height(const terrain::Plan& plan, ChunkPos chunk) {
  const std::int32_t y = origin_of(chunk).y;
  const bool flat = plan.settings.kind == TerrainKind::flat;
  if (plan.settings.kind == TerrainKind::empty || y >= (flat ? 0 : plan.sky_y)) return materials::air;
  if (y < (flat ? -chunk_side : terrain::cave_floor_y))
    return smooth_voxel(materials::stone, plan.smooth ? density_max : 0);
  return std::nullopt;
}

bool is_above_trees(const terrain::Site& site) { return site.origin.y > site.highest + terrain::tree_height_max; }

bool has_structure(const terrain::Plan& plan, ChunkPos chunk) {
  const VoxelBox box = voxels_of(chunk);
  const std::vector<terrain::Placed> near = terrain::structures_near(plan, box);
  return std::any_of(near.begin(), near.end(), [&](const terrain::Placed& placed) { return placed.box.overlaps(box); });
}

void lay_flat_surface(DenseChunk& out) {
  constexpr int layer = chunk_side * chunk_side;
  out.fill(materials::stone);
  std::fill_n(out.end() - (flat_dirt_depth + 1) * layer, flat_dirt_depth * layer, materials::dirt);
  std::fill_n(out.end() - layer, layer, materials::grass);
}

}  // namespace

VectorWidth widest_vectors() {
#ifdef WORLDHOLD_AVX2
  if (__builtin_cpu_supports("avx2")) return VectorWidth::bits_256;
#endif
  return VectorWidth::bits_128;
}

Result<Generator> Generator::create(const TerrainSettings& settings, VectorWidth width) {
  if (const auto sound = check_terrain(settings); !sound) return fail(sound.error());
  auto plan = std::make_shared<terrain::Plan>(settings);
  return terrain::unpack_structures(*plan).map(
      [&] { return Generator(std::move(plan), std::min(width, widest_vectors())); });
}

const TerrainSettings& Generator::settings() const { return plan_->settings; }

void Generator::generate(ChunkPos chunk, DenseChunk& out) const {
  const terrain::Plan& plan = *plan_;
  if (const auto material = uniform_by_height(plan, chunk)) return out.fill(*material);
  if (!has_relief()) return lay_flat_surface(out);
  terrain::Site site(plan, width_, chunk);
  const terrain::Canvas canvas{out.data(), site.origin};
  const std::vector<terrain::Placed> structures = terrain::structures_near(plan, voxels_of(chunk));
  if (is_above_trees(site)) {
    out.fill(materials::air);
  } else {
    site.sample_cover(plan, width_);
    terrain::lay_ground(plan, width_, site, out);
    if (chunk.y >= 0)
      terrain::plant_trees(
          plan, [&](int x, int z) { return site.spot_at(x, z); }, structures, canvas);
  }
  terrain::raise_structures(structures, canvas);
}

void Generator::generate(NodePos node, BorderedVoxels& out) const {
  terrain::lay_distant_land(*plan_, width_, node, out);
}

HeightRange Generator::heights(NodePos column) const { return terrain::distant_heights(*plan_, width_, column); }

std::optional<MaterialId> Generator::uniform(ChunkPos chunk) const {
  if (const auto material = uniform_by_height(*plan_, chunk)) return material;
  if (chunk.y > 0 && is_above_trees(terrain::Site(*plan_, width_, chunk)) && !has_structure(*plan_, chunk))
    return materials::air;
  return std::nullopt;
}

std::int32_t Generator::surface_height(std::int32_t x, std::int32_t z) const {
  return has_relief() ? std::max(terrain::ground_top(*plan_, x, z), 0) : 0;
}

VoxelPos Generator::spawn() const { return {0, surface_height(0, 0), 0}; }

}  // namespace worldhold
