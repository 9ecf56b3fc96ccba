#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "worldhold/terrain/generator.hpp"
#include "worldhold/voxel/chunk_record.hpp"
#include "worldhold/world/admin.hpp"

namespace worldhold {

inline constexpr ChunkBox whole_world = chunks_of(
    VoxelBox{{-world_limit, -world_limit, -world_limit}, {world_limit - 1, world_limit - 1, world_limit - 1}});

/// Reads a world through its admin API, with every edit that has been reported saved. Decoding and generating happen
/// here, so they cost a running server nothing. One thread at a time, but a copy is independent; `link` outlives it.
class WorldReader {
 public:
  [[nodiscard]] static Result<WorldReader> open(AdminLink& link);

  const Generator& generator() const { return generator_; }
  VoxelPos spawn() const { return spawn_; }
  /// Holds every id in the chunks visited so far. It may grow during a read.
  const MaterialTable& materials() const { return materials_; }

  /// The chunks that hold edits.
  [[nodiscard]] Result<std::vector<ChunkPos>> stored_chunks(const ChunkBox& box = whole_world);

  /// The record is absent for a chunk that holds no edit, and its spans last only for the call.
  using VisitRecord = std::function<Result<void>(ChunkPos, const std::optional<ChunkRecord>&)>;
  /// Visits the chunks in the order given. An error, such as a damaged chunk or one from `visit`, ends the read.
  [[nodiscard]] Result<void> read_records(std::span<const ChunkPos> chunks, const VisitRecord& visit);

  /// `data` is ChunkRecord::data.
  using VisitVoxels = std::function<Result<void>(ChunkPos, const DenseChunk& voxels, Bytes data)>;
  /// Likewise, with what a player would see: the land with its edits on top, as materials without densities.
  [[nodiscard]] Result<void> read_voxels(std::span<const ChunkPos> chunks, const VisitVoxels& visit);

  /// What a player would see at each position, as ids of materials().
  [[nodiscard]] Result<std::vector<MaterialId>> read_positions(std::span<const VoxelPos> positions);

 private:
  WorldReader(AdminLink& link, const Generator& generator, VoxelPos spawn)
      : link_(&link), generator_(generator), spawn_(spawn) {}
  [[nodiscard]] Result<void> fetch_materials(std::size_t first);

  AdminLink* link_;
  Generator generator_;
  VoxelPos spawn_;
  MaterialTable materials_;
};

}  // namespace worldhold
