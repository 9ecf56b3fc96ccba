#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "worldhold/base/error.hpp"
#include "worldhold/terrain/settings.hpp"
#include "worldhold/voxel/chunk.hpp"
#include "worldhold/voxel/levels.hpp"

namespace worldhold {

/// The vectors that a generator computes with. Every width gives the same land.
enum class VectorWidth : std::uint8_t { bits_128, bits_256 };
/// The widest that this CPU has.
VectorWidth widest_vectors();

namespace terrain {
struct Plan;
}

/// Below `low` there is only rock, caves aside, and from `high` on only air.
struct HeightRange {
  std::int32_t low = 0, high = 0;
};

/// The untouched land: the same bits on every CPU and in WebAssembly. Cheap to copy; any thread may call it.
class Generator {
 public:
  /// Refuses a version or a kind that this build does not have. A width that this CPU lacks is narrowed.
  [[nodiscard]] static Result<Generator> create(const TerrainSettings& settings, VectorWidth width = widest_vectors());

  const TerrainSettings& settings() const;
  bool is_smooth() const { return settings().kind == TerrainKind::smooth; }
  bool has_relief() const { return is_smooth() || settings().kind == TerrainKind::hills; }
  void generate(ChunkPos chunk, DenseChunk& out) const;
  /// A node of level 1 or more, sampled at its own scale. It has no caves.
  void generate(NodePos node, BorderedVoxels& out) const;
  /// Of the nodes above and below that one.
  HeightRange heights(NodePos column) const;
  /// The chunk's only material where that is plain without generating it, as high in the sky or deep in the rock.
  std::optional<MaterialId> uniform(ChunkPos chunk) const;
  /// The y of the lowest voxel above the ground and its water, trees aside.
  std::int32_t surface_height(std::int32_t x, std::int32_t z) const;
  /// Where a newcomer's feet go: on open, dry ground near the origin.
  VoxelPos spawn() const;

 private:
  Generator(std::shared_ptr<const terrain::Plan> plan, VectorWidth width) : plan_(std::move(plan)), width_(width) {}

  std::shared_ptr<const terrain::Plan> plan_;
  VectorWidth width_;
};

}  // namespace worldhold
