#pragma once

#include <vector>
#include "column_index.hpp"
#include "crowd.hpp"
#include "entries.hpp"
#include "worldhold/sim/scene.hpp"

namespace worldhold::sim {

inline constexpr std::size_t things_max = 500'000;

/// What a game knows of an entity. Transactions change it, and undo that by putting a copy back.
struct Entity {
  Handle handle{};  // 0 while the id is vacant.
  TypeId type = avatar_type;
  bool drives = false;
  bool landed = false;  // A projectile that has hit something.
  Input input;
  Tick despawn_at = 0;
  EntityState state;  // A player's is in the crowd.
  Handle owner{};
  std::vector<std::uint32_t> steps;  // Of each field.
  std::optional<Attachment> attachment;
  std::vector<EntityId> riders;
  std::vector<Handle> hidden_from;
  std::optional<VoxelPos> goal;  // Until its path is known.
  std::vector<VoxelPos> path;    // The next step is last.
  Tick stuck_at = 0;
};

/// A game's entities, players included, and the ways to find them. It is empty in a world without a game.
class Population {
 public:
  /// What follows from an entity, or was last told of it. It is never undone.
  struct Tracking {
    Handle handle{};
    bool announced = false, listed_changed = false, listed_moved = false, awake = false, listed_unsaved = false;
    bool needs_describing = false;
    bool is_copy = false;  // Another server runs it.
    Tick think_at = 0, alarm_at = 0, touched_at = 0, stepped = 0;
    std::uint64_t details_told = 0, own_fields_told = 0;  // Hashes.
    Handle owner_counted{}, owner_told{};
    std::uint64_t copied_in = 0;  // The last transaction that did.
  };

  Population(Context& context, Crowd& crowd, EntityIds& ids, Trails& trails)
      : context_(context), crowd_(crowd), ids_(ids), trails_(trails) {}

  /// Entities keep their fields by name. Those of a kind that is gone are taken out of the world.
  void define(std::vector<EntityKind> kinds);
  bool active() const { return !kinds_.empty(); }
  const std::vector<EntityKind>& kinds() const { return kinds_; }
  std::optional<TypeId> type_named(std::string_view name) const;
  /// No entity reaches further than this from its feet, seen from above.
  std::int64_t half_width_max() const { return half_width_max_; }

  /// A reference lasts until the next entity is made.
  Entity& operator[](EntityId id) { return entities_[value_of(id)]; }
  Tracking& tracking(EntityId id) { return tracking_[value_of(id)]; }
  const EntityKind& kind_of(EntityId id) const { return kinds_[entities_[value_of(id)].type]; }
  EntityState& state(EntityId id) { return is_player((*this)[id].handle) ? crowd_.state_of(id) : (*this)[id].state; }
  bool holds(EntityId id) const {
    return value_of(id) < entities_.size() && entities_[value_of(id)].handle != Handle{};
  }
  const EntityId* find(Handle handle) const { return find_in(ids_by_handle_, handle); }
  EntityId root_of(EntityId id);
  /// With its vehicles' veils.
  bool hides(EntityId id, Handle viewer);

  /// A vacant id for something that is no player, and a handle for it. Nothing when the world is full.
  std::optional<EntityId> reserve();
  Handle new_handle() { return Handle{-(std::int64_t{context_.options.generation} << 36 | ++serial_)}; }
  Entity fresh(EntityId id, Handle handle, TypeId type, const Position& feet) const;
  /// Also after Crowd::add_copy.
  void add_player(const Player& player);
  void remove_player(const Player& player);
  /// Takes an entity that is no player out of the world, outside any transaction.
  void remove(EntityId id);

  /// Call it after any change to an entity.
  void settle(EntityId id);
  /// And this after a change to its type, fields, vehicle or veil.
  void redescribe(EntityId id);
  /// In place of settle(), when only its body has changed.
  void note_move(EntityId id);
  void wake(EntityId id);
  /// Puts the riders where their vehicle now is.
  void carry_riders(EntityId vehicle);
  void set_alarm(EntityId id, Tick tick);
  std::vector<EntityId> take_alarms();

  ColumnIndex players, things;
  /// Whoever works one of these off clears the entity's flag for it.
  std::vector<EntityId> changed, moved, awake, unsaved;
  /// Players who have come or gone, which changes the ids that veils name.
  std::vector<Handle> passers;
  const HashSet<EntityId>& carrying_players() const { return carrying_players_; }
  /// With its avatar, while that is online.
  std::size_t owned_by(Handle player) const { return owned_.contains(player) ? owned_.at(player) : 0; }
  std::size_t size() const { return entities_.size(); }
  std::size_t thing_count() const { return ids_by_handle_.size() - (active() ? crowd_.players().size() : 0); }

 private:
  void make_room_for(EntityId id);
  void part(EntityId id);
  void recount_owner(EntityId id);

  Context& context_;
  Crowd& crowd_;
  EntityIds& ids_;
  Trails& trails_;
  std::vector<EntityKind> kinds_;
  std::int64_t half_width_max_ = 0;
  std::int64_t serial_ = 0;
  // By id.
  std::vector<Entity> entities_;
  std::vector<Tracking> tracking_;
  HashMap<Handle, EntityId> ids_by_handle_;
  HashMap<Handle, std::size_t> owned_;
  HashMap<Tick, std::vector<EntityId>> alarms_;
  HashSet<EntityId> carrying_players_;
};

}  // namespace worldhold::sim
