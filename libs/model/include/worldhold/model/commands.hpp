#pragma once

#include <optional>
#include <string>
#include <vector>

#include "worldhold/base/ids.hpp"
#include "worldhold/motion/body.hpp"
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
};

/// Answered by one Outcome.
struct UseItems {
  SessionId session{};
  std::uint32_t request = 0;
  ItemAction action;
};

struct Say {
  SessionId session{};
  std::string text;
};

/// One tick's commands, taken in the order of these lists. Those of a session that has ended are ignored.
struct Commands {
  std::vector<Join> joins;
  std::vector<Steer> steering;
  std::vector<EditVoxel> edits;
  std::vector<UseItems> items;
  std::vector<Say> chat;
  std::vector<SessionId> leaves;

  /// Moves all of `later` to the end of these lists. Both keep their memory.
  void take(Commands& later);
  void clear();
};

}  // namespace worldhold
