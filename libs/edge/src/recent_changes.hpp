#pragma once

#include <vector>

#include "worldhold/base/ring.hpp"
#include "worldhold/edge/archive.hpp"
#include "worldhold/model/frame.hpp"

namespace worldhold::edge {

/// The chunk store runs behind the frames. This keeps the changes that it may lack, to bring its answers up to date, so
/// that neither the tick nor the edge ever encodes a chunk.
class RecentChanges {
 public:
  void apply(const Frame& frame);

  void ask(ArchiveQuery query);
  std::vector<ArchiveQuery>& queries() { return queries_; }
  /// Call it after using each answer.
  void answered() { stored_when_asked_.pop_front(); }

  void bring_up_to_date(protocol::SectorListing& listing) const;
  /// Extends `data` from its version by the changes that follow on.
  void bring_up_to_date(protocol::ChunkData& data) const;

 private:
  Ring<ChunkChange> changes_;
  Ring<VoxelEdit> edits_;  // Those of each change in turn.
  JournalPosition stored_ = 0;
  Ring<JournalPosition> stored_when_asked_;  // An answer on its way may be as old as this.
  std::vector<ArchiveQuery> queries_;
};

/// Lists the chunk at this version, unless it is listed at a later one.
void raise_version(protocol::SectorListing& listing, ChunkPos pos, ChunkVersion version);

}  // namespace worldhold::edge
