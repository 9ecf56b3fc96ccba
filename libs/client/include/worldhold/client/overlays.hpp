#pragma once

#include <functional>
#include <vector>

#include "worldhold/base/hash_map.hpp"
#include "worldhold/client/focus.hpp"
#include "worldhold/protocol/messages.hpp"

namespace worldhold::client {

/// The client's copies of the touched chunks, kept in step with the server by version.
class Overlays {
 public:
  using Skips = std::function<bool(ChunkPos)>;

  /// A thin client has no generator, so it fetches every chunk, whole.
  explicit Overlays(bool thin) : thin_(thin) {}

  /// Strokes are made on top of it.
  std::optional<Generator> land;

  void apply(const protocol::SectorListing& listing);
  void apply(const protocol::SectorDropped& dropped);
  void apply(const protocol::SectorEdits& edits);
  void apply(const protocol::ChunkData& data);
  void apply(const protocol::ChunkUnavailable& unavailable);
  /// A new session starts. The copies stay, and each is trusted again once a listing names its version.
  void forget_session();

  /// Call it once a tick: what to ask for next, of the chunks in_range. `skips` leaves out some that have never come.
  std::vector<protocol::WantChunk> next_wants(const Focus& focus, std::int32_t range_m, const Skips& skips = {});
  /// Eight chunks are drawn together, so they are fetched together.
  static bool in_range(ChunkPos pos, VoxelPos centre, std::int64_t range_m) {
    return distance_squared(NodePos{0, pos}.parent().voxels(), centre) <= range_m * range_m;
  }
  /// Whether a chunk in range, and further off than `near_m`, has never come.
  bool lacks_distant(VoxelPos centre, std::int64_t near_m, std::int32_t range_m) const;

  /// Whether the chunk's contents are known, if perhaps a moment old.
  bool known(ChunkPos pos) const;
  /// Whether every chunk within `range_m` is known and has all the edits that were heard of.
  bool complete(VoxelPos centre, std::int32_t range_m, const Skips& skips = {}) const;
  /// Null for a chunk that is untouched or not known. Lasts until the next change.
  const Chunk* find(ChunkPos pos) const;

  /// The chunks whose contents have changed or arrived since the last call.
  std::vector<ChunkPos> take_changed();

  /// Of what find() gives; its count is 0 where that is null.
  ChunkVersion version(ChunkPos pos) const;
  /// For a cache that outlasts the client. Empty for a chunk that is untouched or not known.
  Buffer save(ChunkPos pos) const;
  /// Offers what save() gave in an earlier visit. It is used only if the server lists that very version.
  void restore(ChunkPos pos, Bytes saved);

 private:
  struct Change {
    ChunkVersion before, after;
    std::vector<VoxelEdit> edits;
    std::vector<Stroke> strokes;
  };
  struct Copy {
    Chunk voxels;
    ChunkVersion held;
    ChunkVersion latest;   // The newest that the server has named.
    bool present = false;  // `voxels` is version `held`.
    bool trusted = false;  // `held` is of this session's history, so counts can be compared.
    std::uint32_t retry_at = 0;
    std::vector<Change> waiting;  // Edits that came before the version that they apply to.
  };

  static bool fill(Copy& copy, Bytes record);
  void take_offer(ChunkPos pos, Copy& copy);
  void settle(ChunkPos pos, Copy& copy);
  void make(const Change& change, ChunkPos pos, Chunk& voxels) const;
  bool is_skipped(ChunkPos pos, const Skips& skips) const { return skips && !copies_.at(pos).trusted && skips(pos); }
  void distrust(ChunkPos pos, Copy& copy);

  bool thin_;
  std::uint32_t calls_ = 0;
  HashSet<SectorPos> listed_;
  HashMap<ChunkPos, Copy> copies_;
  HashMap<ChunkPos, Buffer> offers_;  // Left encoded until they are needed, since a cache holds thousands.
  HashSet<ChunkPos> behind_, asked_, changed_;
};

}  // namespace worldhold::client
