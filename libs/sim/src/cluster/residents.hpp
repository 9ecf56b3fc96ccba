#pragma once

#include "../transaction.hpp"
#include "atlas.hpp"
#include "letters.hpp"

namespace worldhold::sim {

/// Every entity of the cluster, and who runs it. This server keeps a copy of each that it does not run, under an id of
/// its own, so that its rules and its clients see no border.
class Residents {
 public:
  enum class Standing : std::uint8_t {
    here,
    elsewhere,
    arriving,  // It has been handed to this server, which waits for its locks.
    orphan,    // A player whose server has gone.
  };
  struct Resident {
    Handle handle{};  // 0 while the id is vacant.
    Standing standing = Standing::here;
    bool summoned = false;
    NodeId host{}, edge{};
    Tick since = 0;  // In this standing.
    std::int64_t turn = 0;
  };

  Residents(const Objects& objects, Trails& trails, const Atlas& atlas)
      : objects_(objects), trails_(trails), atlas_(atlas), self_(objects.context.options.node) {}

  /// Ids that are new since the last review() count as vacant.
  Resident& operator[](EntityId id) { return value_of(id) < all_.size() ? all_[value_of(id)] : vacant_ = {}; }
  std::uint32_t id_limit() const { return static_cast<std::uint32_t>(all_.size()); }
  std::optional<EntityId> find(Handle handle) const;
  Handle handle_at(EntityId id) const;
  EntityState& state(EntityId id) const;
  /// Its vehicle's riders and all, the vehicle first.
  std::vector<EntityId> group_of(EntityId id) const;
  void set_standing(EntityId id, Standing standing, NodeId host);

  /// Takes note of this server's entities that have come, gone or changed, and writes that down.
  void review(Tidings& tidings);
  Traveller describe(EntityId id);
  std::vector<Traveller> describe_all();

  /// Returns the id that each has here, unless it was out of date.
  std::vector<std::optional<EntityId>> meet(std::span<const Traveller> travellers);
  /// 0 if nothing is known of it.
  std::int64_t turn_of(Handle handle);
  /// If it runs here, the lock is here: this server is right, and says so again with a later turn.
  void insist(Handle handle, std::int64_t turn);
  void part(const Departure& departure);
  void move(EntityId id, const EntityState& state);
  /// The session is over. Its copy goes, and no later word brings it back.
  void end(SessionId session);
  bool has_ended(const Player& player, NodeId edge) const {
    return ended_.contains(player.session) || atlas_.view().has_gone(edge);
  }
  /// Nobody runs it. A thing goes, as it would at a restart.
  void orphan(EntityId id);
  /// Drops a copy of which there may yet be word.
  void forget(EntityId id);
  void detach(EntityId id) const;
  void forget_old();

  /// The owner takes these away.
  std::vector<EntityId> arriving, orphans;

 private:
  struct Grave {
    std::int64_t turn = 0;
    Tick dug = 0;
  };

  Resident& add(EntityId id, Handle handle);
  bool is_news(const Traveller& traveller, std::optional<EntityId> id);
  std::optional<EntityId> make_copy(const Traveller& traveller);
  void update_copy(EntityId id, const Traveller& traveller);
  void attach(EntityId id, const Traveller& traveller);
  void remove_copy(EntityId id);
  void bury(Resident& resident);

  const Objects& objects_;
  Trails& trails_;
  const Atlas& atlas_;
  const NodeId self_;
  std::vector<Resident> all_;
  Resident vacant_;
  // A word from one server may be overtaken by a later one from another.
  HashMap<Handle, Grave> graves_;
  HashMap<SessionId, Tick> ended_;
};

}  // namespace worldhold::sim
