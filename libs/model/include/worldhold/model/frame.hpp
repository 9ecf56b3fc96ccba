#pragma once

#include <string>
#include <vector>

#include "worldhold/base/ids.hpp"
#include "worldhold/base/time.hpp"
#include "worldhold/motion/entity.hpp"
#include "worldhold/voxel/brush.hpp"
#include "worldhold/voxel/chunk.hpp"
#include "worldhold/voxel/chunk_record.hpp"
#include "worldhold/voxel/item.hpp"
#include "worldhold/voxel/refusal.hpp"

namespace worldhold {

/// A record's place in the journal, from 1.
using JournalPosition = std::uint64_t;

struct EntityState {
  EntityId entity{};
  std::uint32_t input_sequence = 0;  // Of the last input in `body`; 0 before the session's first.
  Body body;
  Look look;
};

/// An entity's details are new. It comes with or before the first frame that holds the entity's body.
struct Described {
  EntityId entity{};
  bool is_avatar = false;
  Buffer details;
  // A rider has those of its vehicle.
  std::uint16_t range_m = 0;
  double importance = 1;
  std::vector<EntityId> hidden_from;  // Avatars, in rising order.
  bool rides = false;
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

/// Says that `count` of a chunk's edits are just what the stroke does, so that clients can be sent that in their place.
struct StrokeEdits {
  Stroke stroke;
  std::uint32_t count = 0;
};

/// All that one tick changed in one chunk.
struct ChunkChange {
  ChunkPos pos;
  ChunkVersion before, after;  // after.count is before.count + 1.
  JournalPosition record = 0;
  std::uint32_t first_edit = 0, edit_count = 0;  // In Frame::edits.
  std::vector<StrokeEdits> strokes;
};

/// The end of a request: refused, or with Refusal::none done, and whatever it changed committed to the journal.
struct Outcome {
  SessionId session{};
  std::uint32_t request = 0;
  Refusal refusal = Refusal::none;
  std::string reason;  // The game's own words, if it gave any.
};

struct Said {
  std::string name;
  std::string text;
  SessionId to{};  // 0 for everyone.
};

/// A game's event.
struct Notice {
  enum class Audience : std::uint8_t {
    everyone,
    player,    // The session `to`.
    watchers,  // Those who are sent the edits at `at`.
    radius,    // Those within `radius_m` of it.
  };

  std::string name, data;
  Audience audience = Audience::everyone;
  VoxelPos at;
  std::uint32_t radius_m = 0;
  SessionId to{};
  bool reliable = true;
};

/// World-wide state. An empty value takes it away.
struct Fact {
  std::string key, value;
};

struct OwnFields {
  EntityId entity{};
  Buffer fields;
};

struct PathJob {
  std::uint32_t job = 0;
  VoxelPos from, to;
};

/// What a game has asked to be done outside the world. It is in a frame only once its transaction is committed.
struct Errand {
  bool is_admin = false;  // `url` is then a path of the world's own admin API.
  std::string method, url, body;
  std::vector<std::pair<std::string, std::string>> fields;  // Headers, or the admin API's parameters.
  std::string reply_to, data;                               // Handed back with the reply, unless the first is empty.
  AvatarId actor{};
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
  /// Every avatar that this server moves, and those of other servers of which there is news.
  std::vector<EntityState> avatars;
  /// Of the other entities, only those that are new or have moved.
  std::vector<EntityState> moved;
  std::vector<Described> described;
  /// Unless empty, the new list.
  std::vector<EntityType> types;
  std::vector<Joined> joined;
  /// Sessions that wait for room, and their places from 1.
  std::vector<Private<std::uint32_t>> waiting;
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
  std::vector<Notice> notices;
  std::vector<Fact> facts;
  std::vector<Private<OwnFields>> own_fields;
  std::vector<Private<PathJob>> jobs;
  std::vector<Errand> errands;

  /// Makes this one frame with the effect of itself followed by `later`, for a reader that has fallen behind.
  void absorb(const Frame& later);
  /// Adds only its edits and its messages.
  void append_events(const Frame& later);
  /// Keeps the memory.
  void clear();
};

}  // namespace worldhold
