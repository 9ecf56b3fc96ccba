#pragma once

#include <optional>
#include <string>
#include <vector>
#include "worldhold/model/avatar.hpp"
#include "worldhold/model/frame.hpp"
#include "worldhold/model/ledger.hpp"
#include "worldhold/sim/game.hpp"

namespace worldhold {

namespace sim {
class Transaction;
}

/// Among the origins that a game may call, this allows all.
inline constexpr std::string_view any_origin = "*";

/// A direction, or a velocity in metres a second.
struct Vector {
  double x = 0, y = 0, z = 0;
};
Vector direction_of(Look look);
Look look_along(Vector direction);

struct EntityInfo {
  TypeId type = avatar_type;
  Position feet;
  Vector velocity;
  Look look;
  bool on_ground = false, on_its_way = false;
  Handle owner{}, vehicle{};
  std::vector<Handle> riders;
  // Of a player.
  std::string name;
  Role role = Role::player;
};

/// Of an entity or, where that is 0, of a voxel.
struct Hit {
  Handle entity{};
  VoxelPos voxel, normal;
  Position at;
  double metres = 0;
};

/// Only its owner and its friends change the voxels and chests in it, be it by hand or through the rules.
struct Claim {
  VoxelBox box;
  Handle owner{};
  std::vector<Handle> friends;
};
/// The owner of a claim as it is stored. An empty entry has none.
AvatarId claim_holder_in(std::string_view entry);

/// All that a game's handler can do. Its changes show at once, and are undone whole unless the handler ends well.
/// Once it has stopped(), changes do nothing and reads give nothing, so a handler may simply carry on.
/// An entity that does not exist fails the handler, except where a function says otherwise.
class Scene {
 public:
  explicit Scene(sim::Transaction& transaction, const happening::Acted* acted = nullptr)
      : transaction_(transaction), acted_(acted) {}

  // The transaction

  bool stopped() const;
  /// It has stopped for something that is on its way, and will be run again.
  bool parked() const;
  /// Why it has stopped.
  std::string reason() const;
  /// The player is told the reason.
  void refuse(std::string reason);
  /// For a fault in the rules, which is logged. Called again, it rewords the fault.
  void fail(std::string what);
  bool failed() const;
  /// Whether it has done more than read.
  bool has_changes() const;
  /// The player on whose account this runs, or 0. Its claims count, and what it starts is charged to it.
  Handle actor() const;
  /// Counts work, in Lua instructions, against the actor's share of the tick.
  void charge(std::uint64_t work);
  std::uint64_t work() const;
  /// Since 1970.
  std::int64_t time_ms() const;
  std::uint64_t random();
  /// Written even if the handler is undone.
  void log(std::string line);

  // Voxels

  const MaterialTable& materials() const;
  std::optional<MaterialId> voxel(VoxelPos pos);
  void set_voxel(VoxelPos pos, MaterialId material);
  void fill(const VoxelBox& box, MaterialId material);
  /// Returns how many voxels have changed their material.
  std::size_t sculpt(const Brush& brush);
  /// Empty if the voxel carries none. It is lost when the voxel is edited.
  std::string data_at(VoxelPos pos);
  void set_data_at(VoxelPos pos, std::string data);
  /// The first solid voxel or entity within 256 m at most.
  std::optional<Hit> cast(Position from, Vector direction, double metres, Handle ignoring = {});
  /// Within an action: along its player's gaze, with the entities where that player saw them, up to 500 ms ago.
  std::optional<Hit> cast_as_seen(double metres);
  /// Where the actor looked when it asked for the action.
  std::optional<Vector> gaze() const;
  std::uint32_t reach_metres() const;

  // Claims

  /// False if it overlaps another.
  bool claim(const Claim& claim);
  void unclaim(VoxelPos inside);
  std::optional<Claim> claim_at(VoxelPos pos);
  bool may_edit(VoxelPos pos);

  // Items. A player need not be online.

  std::vector<Item> items(Party holder);
  /// From Party() it mints, and to it burns. Refuses the handler if the items are not there, or there is no room.
  void move(Party from, Party to, Item item);

  // Entities

  const std::vector<EntityKind>& kinds() const;
  /// It belongs to the actor.
  Handle spawn(TypeId type, Position feet);
  /// Harmless for one that has gone.
  void despawn(Handle entity, double after_seconds = 0);
  /// These two give nothing for one that does not exist.
  std::optional<EntityInfo> entity(Handle entity);
  std::optional<TypeId> type_of(Handle entity);
  /// For an id from the actor's client: 0 unless the actor may see it.
  Handle seen_as(EntityId id);
  /// Online.
  std::vector<Handle> players();
  /// Nearest first, within 256 m at most.
  std::vector<Handle> nearby(Position centre, double metres, std::optional<TypeId> type = {});
  double field(Handle entity, std::size_t index);
  void set_field(Handle entity, std::size_t index, double value);
  void teleport(Handle entity, Position feet);
  /// Adds to its velocity, which is at most 100 m/s along each axis.
  void push(Handle entity, Vector velocity);
  /// Sets the velocity of what glides. A walker goes that way, at its kind's speed at most.
  void set_velocity(Handle entity, Vector velocity);
  void face(Handle entity, Look look);
  /// A walker finds its way there, or as near as it can.
  void go_to(Handle entity, VoxelPos goal);
  /// A player who `drives` steers a walking vehicle.
  void attach(Handle rider, Handle vehicle, Position offset, bool drives = false);
  void detach(Handle rider);
  /// Lasts while the entity is in the world. Riders are hidden with their vehicle.
  void hide(Handle entity, Handle from_player, bool hidden = true);

  // What lasts. An empty value is none.

  std::string stored(std::string_view key);
  void store(std::string_view key, std::string value);
  /// In order, from the first after `after`.
  std::vector<std::string> keys(std::string_view prefix, std::string_view after, std::size_t most);
  /// World-wide state, which every client is told.
  std::string fact(std::string_view key);
  void set_fact(std::string_view key, std::string value);
  /// Gives a TimerFired, once, on the actor's account. Returns what cancels it.
  std::string start_timer(double seconds, std::string name, std::string data);
  void cancel_timer(std::string_view timer);

  // Messages. Those for a player who is offline are dropped.

  /// A line of chat; to 0 it goes to everyone.
  void tell(Handle player, std::string text);
  /// `player` counts for Audience::player.
  void emit(Notice notice, Handle player = {});
  void kick(Handle player, std::string reason);
  void mute(Handle player, double seconds);
  // These take effect after the commit, unless the server dies first.
  void ban(Handle player, double seconds, std::string reason);
  void set_role(Handle player, Role role);
  void call(Errand errand);

 private:
  sim::Transaction& transaction_;
  const happening::Acted* acted_;
};

}  // namespace worldhold
