#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "worldhold/history/event.hpp"
#include "worldhold/model/rollback.hpp"
#include "worldhold/voxel/chunk.hpp"

namespace worldhold::history {

/// A claim was made, changed or ended with an edit.
struct ClaimChange {
  VoxelPos place;
  MaterialId wanted = as_generated;  // What is there once the voxel has gone back.
  std::int64_t time_ms = 0;
  Remnant remnant;
  bool by_rollback = false;
  bool chosen = false;  // Its edit is taken back, or is the filter's and has been taken back before.
};

/// Works out how to take back a filter's events, a chunk at a time. A voxel goes back through the chosen events as far
/// as nobody else has worked on it since. What an earlier rollback has undone counts as never done, so the same
/// filter finds nothing the second time. One thread at a time.
class UndoPlanner {
 public:
  /// What a player saw of the chunk while it had that overlay, which is empty for none. It lasts until the next call.
  using Reveal = std::function<Result<const DenseChunk*>(ChunkPos, Bytes overlay)>;

  UndoPlanner(const Filter& filter, Reveal reveal) : filter_(filter), reveal_(std::move(reveal)) {}

  /// `events` are all of one chunk's, sorted, from the first that the filter admits on. `overlay_now` counts only if
  /// one is an import or a fill, and was read before they were.
  [[nodiscard]] Result<void> plan(std::span<const Event> events, Bytes overlay_now, std::vector<Reversal>& out);

  /// Voxels that others have changed since.
  std::uint64_t spared() const { return spared_; }
  /// Of all chunks so far. They are in no reversal, since edits anywhere may have changed the same claim.
  const std::vector<ClaimChange>& claim_changes() const { return claim_changes_; }

 private:
  struct Voxel {
    enum class Mode : std::uint8_t { unseen, open, undone_already, closed };
    Mode mode = Mode::unseen;
    bool chosen = false, spared = false;
    MaterialId found = 0, wanted = 0;
    MaterialId undone_to = 0;
    std::int64_t first_ms = 0;  // Of the events that are taken back.
    /// Of the first among those that is sure to have dropped its data. Fills, imports and thinning leave that.
    std::int64_t emptied_ms = INT64_MAX;
    std::int64_t undone_from_ms = INT64_MAX;  // Like first_ms, with the filter's events that are undone already.
  };

  /// Nothing but imports and fills that all go back, so the chunk simply becomes what it was before the `first`.
  bool are_whole_replacements(std::span<const Event> events) const;
  Result<void> plan_runs(const Event& first, Bytes overlay_now, std::vector<Reversal>& out);
  Result<void> walk_back(std::span<const Event> events, Bytes overlay_now);
  void step(const Event& event, bool admitted, VoxelIndex index, MaterialId before, MaterialId after);
  using Due = std::map<VoxelIndex, Reversal>;
  void add_repayments(std::span<const Event> events, Due& due) const;
  void add_remnants(std::span<const Event> events, Due& due);

  const Filter filter_;
  const Reveal reveal_;
  std::vector<Voxel> voxels_{chunk_volume};
  std::vector<VoxelIndex> seen_;
  const std::unique_ptr<DenseChunk> state_ = std::make_unique<DenseChunk>();
  std::uint64_t spared_ = 0;
  std::vector<ClaimChange> claim_changes_;
};

}  // namespace worldhold::history
