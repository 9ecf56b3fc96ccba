#pragma once

#include <string>
#include <vector>

#include "worldhold/base/ids.hpp"
#include "worldhold/base/time.hpp"
#include "worldhold/motion/body.hpp"
#include "worldhold/voxel/chunk.hpp"
#include "worldhold/voxel/chunk_record.hpp"
#include "worldhold/voxel/item.hpp"
#include "worldhold/voxel/refusal.hpp"

namespace worldhold {

/// A record's place in the journal, from 1.
using JournalPosition = std::uint64_t;

struct AvatarState {
  EntityId entity{};
  std::uint32_t input_sequence = 0;  // Of the last input in `body`; 0 before the session's first.
  Body body;
  Look look;
};

/// The session has a new entity, which is in `avatars` from this frame on.
struct Joined {
  SessionId session{};
  EntityId entity{};
  std::string name;
};

/// The simulation has refused or ended a session.
struct Ended {
  SessionId session{};
  std::string reason;
};

/// All that one tick changed in one chunk.
struct ChunkChange {
  ChunkPos pos;
  ChunkVersion before, after;  // after.count is before.count + 1.
  JournalPosition record = 0;
  std::uint32_t first_edit = 0, edit_count = 0;  // In Frame::edits.
};

/// The end of a request: refused, or with Refusal::none done, and whatever it changed committed to the journal.
struct Outcome {
  SessionId session{};
  std::uint32_t request = 0;
  Refusal refusal = Refusal::none;
};

struct Said {
  std::string name;
  std::string text;
};

/// For one session's eyes.
template <class View>
struct Private {
  SessionId session{};
  View view;
};

/// What one tick gives out. Nobody changes it once it is published.
struct Frame {
  Tick tick = 0;
  /// Every avatar in the world, moved or not.
  std::vector<AvatarState> avatars;
  std::vector<Joined> joined;
  std::vector<Ended> ended;
  std::vector<EntityId> removed;

  /// They take the next ids.
  std::vector<Material> new_materials;
  std::vector<ChunkChange> changes;
  std::vector<VoxelEdit> edits;
  /// An import or a fill has changed chunks in these boxes, and the chunk store already holds the result.
  std::vector<ChunkBox> replaced;
  /// The chunk store holds every change up to this record.
  JournalPosition stored = 0;

  /// Each replaces the last of its kind.
  std::vector<Private<InventoryView>> inventories;
  std::vector<Private<TradeView>> trades;
  std::vector<Private<ContainerView>> containers;

  std::vector<Outcome> outcomes;
  std::vector<Said> chat;

  /// Makes this one frame with the effect of itself followed by `later`, for a reader that has fallen behind.
  void absorb(const Frame& later);
  /// Keeps the memory.
  void clear();
};

}  // namespace worldhold
