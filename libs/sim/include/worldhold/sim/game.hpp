#pragma once

#include <functional>
#include <memory>
#include <string>
#include <variant>
#include <vector>
#include "worldhold/model/commands.hpp"
#include "worldhold/motion/entity.hpp"
#include "worldhold/voxel/material.hpp"

namespace worldhold {

class Scene;

/// Names an entity for good, so a game may store it. A player's is its avatar's number, online or not, and the others'
/// are negative. 0 is nobody.
enum class Handle : std::int64_t {};
constexpr bool is_player(Handle handle) { return value_of(handle) > 0; }
constexpr Handle handle_of(AvatarId avatar) { return static_cast<Handle>(avatar); }
constexpr AvatarId avatar_of(Handle player) { return static_cast<AvatarId>(player); }

enum class Physics : std::uint8_t {
  gliding,     // Keeps its velocity, and passes through everything.
  walking,     // Falls, swims and collides as a player does.
  projectile,  // Falls, and stops at the first voxel or entity in its way.
};

/// An entity type, with what only the server needs of it.
struct EntityKind {
  EntityType type;
  Physics physics = Physics::gliding;
  double speed = 4;           // Of a walker, in metres a second, up to 30.
  double gravity = 1;         // Of a projectile, as a share of a player's.
  double think_seconds = 0;   // Unless 0, how often it gets a Thought; a walker only while a player is near.
  bool touches = false;       // It gets a Contact, once a second at most, while a player overlaps it.
  bool persistent = false;    // It outlasts a restart.
  bool client_paths = false;  // Clients may search its paths, under audit.
};

/// Veins that lie in buried voxels of `within`, and that nobody can know of until they are laid bare.
struct Ore {
  std::string material, within = "stone";
  std::int32_t below = world_limit;
  double share = 0.01;
};

struct Definitions {
  /// A name that the world has already keeps its traits.
  std::vector<Material> materials;
  /// Where building costs items: what digging a material gives in place of itself. Empty: nothing.
  std::vector<std::pair<std::string, std::string>> drops;
  /// A kind's place is its TypeId, so the players' own comes first.
  std::vector<EntityKind> kinds{EntityKind{}};
  std::vector<Ore> ores;
};

namespace happening {

/// The game has been installed: at each start, and after each reload.
struct Started {};
struct Joined {
  Handle player;
};
/// The player is offline by now.
struct Left {
  Handle player;
  std::string name;
};
/// A player's edit, before it is made and again after, in one transaction.
struct Edit {
  bool made = false;
  Handle player;
  VoxelPos pos;
  MaterialId before, after;
};
/// An action from a client, or a line of chat that starts with a slash. Nothing in it can be trusted.
struct Acted {
  Handle player;
  std::string name;
  std::vector<std::string> arguments;
  bool typed = false;
  Tick seen = 0;
  Look look;
  std::vector<std::pair<EntityId, std::int64_t>> mentions;  // For Scene::seen_as.
};
/// The line goes to everyone, unless the handler refuses.
struct Chatted {
  Handle player;
  std::string text;
};
/// With `other` or, where that is 0, with `voxel`.
struct Contact {
  Handle entity;
  TypeId type;
  Handle other;
  VoxelPos voxel;
};
struct Thought {
  Handle entity;
  TypeId type;
};
struct TimerFired {
  std::string name, data;
};

}  // namespace happening

using Happening =
    std::variant<happening::Started, happening::Joined, happening::Left, happening::Edit, happening::Acted,
                 happening::Chatted, happening::Contact, happening::Thought, happening::TimerFired, WebReply>;

/// What one handler has cost since its game was installed.
struct HandlerCost {
  std::string name;
  std::uint64_t runs = 0, failures = 0;
  double seconds = 0;
};

/// A game's rules. The simulation calls it on one thread at a time.
class Game {
 public:
  virtual ~Game() = default;
  /// Never changes.
  virtual const Definitions& definitions() const = 0;
  /// Each call is a transaction, which may be undone and run again. So keep no state here, but all of it in the scene.
  /// An exception fails this call alone.
  virtual void handle(Scene& scene, const Happening& happening) = 0;
  /// What a recording needs to make this game again.
  virtual Buffer source() const { return {}; }
  virtual std::vector<HandlerCost> costs() const { return {}; }
};

/// How the log starts the line for a handler that has failed.
inline constexpr std::string_view fault_in_log = "a handler has failed, and is undone: ";

/// Makes a game from its source().
using GameMaker = std::function<Result<std::unique_ptr<Game>>(Bytes source)>;
/// A handler that is run once, from outside the game.
using Script = std::function<void(Scene&)>;

}  // namespace worldhold
