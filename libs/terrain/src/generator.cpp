#include "worldhold/terrain/generator.hpp"

#include <array>
#include <string>

#include "ground.hpp"
#include "trees.hpp"

namespace worldhold {
namespace {

constexpr std::array<std::string_view, 3> kind_names{"hills", "flat", "empty"};

/// `flat` has one layer of grass over this many of dirt.
constexpr int flat_dirt_depth = 3;

/// What the height of a chunk tells alone.
std::optional<MaterialId> uniform_by_height(TerrainKind kind, ChunkPos chunk) {
  const std::int32_t y = origin_of(chunk).y;
  const bool flat = kind == TerrainKind::flat;
  if (kind == TerrainKind::empty || y >= (flat ? 0 : terrain::ground_y_max)) return materials::air;
  if (y < (flat ? -chunk_side : terrain::cave_floor_y)) return materials::stone;
  return std::nullopt;
}

bool is_sky(const terrain::Site& site) { return site.origin.y > site.highest + terrain::tree_height_max; }

void lay_flat_surface(DenseChunk& out) {
  constexpr int layer = chunk_side * chunk_side;
  out.fill(materials::stone);
  std::fill_n(out.end() - (flat_dirt_depth + 1) * layer, flat_dirt_depth * layer, materials::dirt);
  std::fill_n(out.end() - layer, layer, materials::grass);
}

}  // namespace

Result<TerrainKind> parse_terrain_kind(std::string_view name) {
  const auto found = std::find(kind_names.begin(), kind_names.end(), name);
  if (found != kind_names.end()) return static_cast<TerrainKind>(found - kind_names.begin());
  return fail(Errc::invalid_argument, "there is no terrain '" + std::string(name) + "': choose hills, flat or empty");
}

std::string_view name_of(TerrainKind kind) {
  const auto index = static_cast<std::size_t>(kind);
  return index < kind_names.size() ? kind_names[index] : "unknown";
}

VectorWidth widest_vectors() {
#ifdef WORLDHOLD_AVX2
  if (__builtin_cpu_supports("avx2")) return VectorWidth::bits_256;
#endif
  return VectorWidth::bits_128;
}

Result<Generator> Generator::create(const TerrainSettings& settings, VectorWidth width) {
  if (settings.version == 0) return fail(Errc::invalid_argument, "there is no terrain version 0: they start at 1");
  if (settings.version > terrain_version_newest) {
    return fail(Errc::too_new, "the world's terrain has version " + std::to_string(settings.version) +
                                   ", but this build generates up to " + std::to_string(terrain_version_newest) +
                                   ": upgrade Worldhold");
  }
  if (static_cast<std::size_t>(settings.kind) >= kind_names.size()) {
    return fail(Errc::too_new, "the world has a kind of terrain that this build lacks: upgrade Worldhold");
  }
  return Generator(settings, std::min(width, widest_vectors()));
}

void Generator::generate(ChunkPos chunk, DenseChunk& out) const {
  if (const auto material = uniform_by_height(settings_.kind, chunk)) return out.fill(*material);
  if (settings_.kind == TerrainKind::flat) return lay_flat_surface(out);
  const terrain::Plan plan(settings_.seed);
  terrain::Site site(plan, width_, chunk);
  if (is_sky(site)) return out.fill(materials::air);
  site.sample_cover(plan, width_);
  terrain::lay_ground(plan, width_, site, out);
  if (chunk.y >= 0) terrain::plant_trees(plan, site, out);
}

std::optional<MaterialId> Generator::uniform(ChunkPos chunk) const {
  if (const auto material = uniform_by_height(settings_.kind, chunk)) return material;
  if (chunk.y > 0 && is_sky(terrain::Site(terrain::Plan(settings_.seed), width_, chunk))) return materials::air;
  return std::nullopt;
}

std::int32_t Generator::surface_height(std::int32_t x, std::int32_t z) const {
  if (settings_.kind != TerrainKind::hills) return 0;
  return std::max(terrain::ground_top(terrain::Plan(settings_.seed), x, z), 0);
}

VoxelPos Generator::spawn() const { return {0, surface_height(0, 0), 0}; }

}  // namespace worldhold
