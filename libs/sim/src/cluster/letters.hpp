#pragma once

#include "../crowd.hpp"
#include "../keepsakes.hpp"
#include "../tape_codecs.hpp"

namespace worldhold::sim {

// What simulations write to each other. A letter is the Tidings that all get, and then an Aside for its one reader.

struct Visitor {
  SessionId session{};
  NodeId edge{};  // The server that its client is connected to.
  std::string name;
  StoredAvatar stored;
  Role role = Role::player;
  AccountId account{};
};

/// What only the server that runs an entity needs.
struct Luggage {
  bool summoned = false, landed = false;
  Stride stride;
  Input input;
  Tick despawn_in = 0;
  std::optional<VoxelPos> goal;
  std::vector<VoxelPos> path;
};

/// All that is to be known of an entity. Kinds and fields go by name, since servers reload their games one by one.
struct Traveller {
  Handle handle{};
  NodeId host{};
  /// Rises with each new host, so that of two servers' words the later wins. It is no less than the time of the move.
  std::int64_t turn = 0;
  EntityState state;  // With the writer's id for it.
  std::optional<Visitor> visitor;
  std::string kind;
  NamedFields fields;
  Handle owner{}, vehicle{};
  Position offset;
  bool drives = false;
  std::vector<Handle> hidden_from;
  std::optional<Luggage> luggage;  // With a hand-over.
};

struct Departure {
  Handle handle{};
  std::int64_t turn = 0;
};

struct Tidings {
  std::vector<Traveller> travellers;
  std::vector<Departure> departures;
  std::vector<SessionId> left;
  std::vector<std::pair<AvatarId, Role>> roles;
  Buffer moves;
  Frame events;  // Only edits that are committed.
};

/// All that a server runs, for a newcomer, and after a death, which may have cut a hand-over short.
struct RollCall {
  std::vector<Traveller> travellers;
  JournalPosition told = 0;  // A newcomer has not heard of the edits up to here.
};

struct Aside {
  Tick tick = 0;
  Commands commands;
  Frame events;
  /// For each of the commands' items, and then for each of the events' trades.
  std::vector<Handle> partners;
  std::optional<std::vector<Region>> occupied;  // See Moves.
  std::optional<RollCall> roll_call;
  /// Entities of the reader's whose word was taken for out of date, as when clocks have jumped, and the turn to beat.
  std::vector<Departure> overruled;
  bool wants_roll_call = false;
};

}  // namespace worldhold::sim
