#pragma once

#include <vector>

#include "worldhold/base/hash_map.hpp"
#include "worldhold/protocol/messages.hpp"

namespace worldhold::client {

/// The client's copies of the touched chunks, kept in step with the server by version.
class Overlays {
 public:
  /// A thin client has no generator, so it fetches every chunk, whole.
  explicit Overlays(bool thin) : thin_(thin) {}

  void apply(const protocol::SectorListing& listing);
  void apply(const protocol::SectorDropped& dropped);
  void apply(const protocol::SectorEdits& edits);
  void apply(const protocol::ChunkData& data);
  void apply(const protocol::ChunkUnavailable& unavailable);
  /// A new session starts. The copies stay, and each is trusted again once a listing names its version.
  void forget_session();

  /// Call it once a tick: what to ask for next, nearest first, of the chunks within `range_m`.
  std::vector<protocol::WantChunk> next_wants(VoxelPos centre, std::int32_t range_m);

  /// Whether the chunk's contents are known, if perhaps a moment old.
  bool known(ChunkPos pos) const;
  /// Whether every chunk within `range_m` is known and has all the edits that were heard of.
  bool complete(VoxelPos centre, std::int32_t range_m) const;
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
  void distrust(ChunkPos pos, Copy& copy);

  bool thin_;
  std::uint32_t calls_ = 0;
  HashSet<SectorPos> listed_;
  HashMap<ChunkPos, Copy> copies_;
  HashMap<ChunkPos, Buffer> offers_;  // Left encoded until they are needed, since a cache holds thousands.
  HashSet<ChunkPos> behind_, asked_, changed_;
};

}  // namespace worldhold::client
