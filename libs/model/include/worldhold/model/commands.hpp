#pragma once

#include <optional>
#include <string>
#include <vector>

#include "worldhold/base/ids.hpp"
#include "worldhold/base/time.hpp"
#include "worldhold/motion/body.hpp"
#include "worldhold/voxel/brush.hpp"
#include "worldhold/voxel/item.hpp"
#include "worldhold/voxel/material.hpp"

// What players ask of the simulation. None of it is trusted, except the ids, which the edge vouches for.
namespace worldhold {

/// A place on the map, in voxels from the world's spawn.
struct SpawnOffset {
  std::int32_t x = 0, z = 0;
};

/// Whom a connect token speaks for.
struct Identity {
  AccountId account{};
  std::string name;
  SpawnOffset first_spawn;  // Only a new avatar starts there.
  AvatarId avatar{};        // 0 stands for the one that has the account's number.
};

/// Answered by Joined or Ended. A second session of one avatar takes it over, and ends the first.
struct Join {
  SessionId session{};
  Identity who;
};

/// One tick of movement. The edge passes each sequence number on once, in rising order, with gaps where inputs were
/// lost.
struct Steer {
  SessionId session{};
  EntityId entity{};
  std::uint32_t sequence = 0;
  Input input;
};

/// Answered by one Outcome.
struct EditVoxel {
  SessionId session{};
  std::uint32_t request = 0;
  VoxelPos pos;
  MaterialId material = 0;
  std::optional<Brush> brush;  // In place of those two.
};

/// Answered by one Outcome.
struct UseItems {
  SessionId session{};
  std::uint32_t request = 0;
  ItemAction action;
};

/// One of the game's own actions. Answered by one Outcome.
struct Act {
  SessionId session{};
  std::uint32_t request = 0;
  Tick seen = 0;
  Look look;
  std::string name;
  std::vector<std::string> arguments;
  /// In a cluster, the handles of the entities that the arguments could name: each server has entity ids of its own.
  std::vector<std::pair<EntityId, std::int64_t>> mentions;
};

struct PathFound {
  SessionId session{};
  std::uint32_t job = 0;
  std::optional<std::vector<VoxelPos>> path;
};

struct Say {
  SessionId session{};
  std::string text;
};

/// The end of an Errand. With status 0 there was no answer, and the body says why.
struct WebReply {
  std::string reply_to, data;
  AvatarId actor{};
  std::int32_t status = 0;
  std::string body;
};

/// One tick's commands, taken in the order of these lists. Those of a session that has ended are ignored.
struct Commands {
  std::vector<Join> joins;
  std::vector<Steer> steering;
  std::vector<EditVoxel> edits;
  std::vector<UseItems> items;
  std::vector<Act> acts;
  std::vector<Say> chat;
  std::vector<PathFound> paths;
  std::vector<SessionId> leaves;
  std::vector<WebReply> replies;
  /// The edges can serve no more players just now, so newcomers wait.
  bool crowded = false;

  /// Moves all of `later` to the end of these lists. Both keep their memory.
  void take(Commands& later);
  void clear();
};

}  // namespace worldhold
