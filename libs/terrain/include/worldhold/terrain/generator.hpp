#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "worldhold/base/error.hpp"
#include "worldhold/voxel/chunk.hpp"

namespace worldhold {

enum class TerrainKind : std::uint8_t { hills, flat, empty };

inline constexpr std::uint16_t terrain_version_newest = 1;

/// A world pins these for good, since its edits lie on top of what they give.
struct TerrainSettings {
  std::uint16_t version = terrain_version_newest;
  TerrainKind kind = TerrainKind::hills;
  std::uint64_t seed = 0;
  bool operator==(const TerrainSettings&) const = default;
};

[[nodiscard]] Result<TerrainKind> parse_terrain_kind(std::string_view name);
std::string_view name_of(TerrainKind kind);

/// The vectors that a generator computes with. Every width gives the same land.
enum class VectorWidth : std::uint8_t { bits_128, bits_256 };
/// The widest that this CPU has.
VectorWidth widest_vectors();

/// The untouched land: the same bits on every CPU and in WebAssembly. Cheap to copy; any thread may call it.
class Generator {
 public:
  /// Refuses a version or a kind that this build does not have. A width that this CPU lacks is narrowed.
  [[nodiscard]] static Result<Generator> create(const TerrainSettings& settings, VectorWidth width = widest_vectors());

  const TerrainSettings& settings() const { return settings_; }
  void generate(ChunkPos chunk, DenseChunk& out) const;
  /// The chunk's only material where that is plain without generating it, as high in the sky or deep in the rock.
  std::optional<MaterialId> uniform(ChunkPos chunk) const;
  /// The y of the lowest voxel above the ground and its water, trees aside.
  std::int32_t surface_height(std::int32_t x, std::int32_t z) const;
  /// Where a newcomer's feet go: on open, dry ground near the origin.
  VoxelPos spawn() const;

 private:
  Generator(const TerrainSettings& settings, VectorWidth width) : settings_(settings), width_(width) {}

  TerrainSettings settings_;
  VectorWidth width_;
};

}  // namespace worldhold
