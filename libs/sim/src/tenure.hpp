#pragma once

#include <map>
#include "context.hpp"
#include "worldhold/base/hash_map.hpp"
#include "worldhold/sim/game.hpp"

namespace worldhold::sim {

constexpr LockId lock_of(Handle entity) {
  return is_player(entity) ? worldhold::lock_of(inventory_of(avatar_of(entity))) : lock_of_thing(value_of(entity));
}
using worldhold::lock_of;

/// The locks that this server has. One that is in no cluster has them all.
class Tenure {
 public:
  explicit Tenure(Context& context) : context_(context) {}

  bool holds(LockId lock) const { return !context_.in_cluster() || held_.contains(lock); }
  /// Whether a transaction may change what is under it.
  bool use(LockId lock);
  /// For something that waits: keeps the object from younger askers during this tick.
  void pin(LockId lock, Age age);
  /// Uses it, pins it, and sends for it if it is elsewhere.
  bool need(LockId lock, Age age);

  void receive(const Grant& grant);
  /// For an object that has just been made.
  void assume(LockId lock);
  bool yields(LockId lock, const Ask& ask) const;
  /// Also for one that it does not know of, but that the registry names it for.
  void release(Release release);

  void begin_tick();
  /// Those that have gone unused for a while.
  std::vector<LockId> idle() const;
  std::size_t size() const { return held_.size(); }

  // See Simulation::reserve.
  void reserve(std::uint32_t ticket, std::vector<LockId> locks) {
    reservations_[ticket] = {context_.progress.time_ms, std::move(locks)};
  }
  std::size_t missing(std::uint32_t ticket) const { return reservations_.at(ticket).missing.size(); }
  /// Returns those that it had gathered.
  std::vector<LockId> end_reservation(std::uint32_t ticket);

  /// Entities of other servers that transactions wait for. The owner takes them away.
  std::vector<std::pair<Handle, Age>> summoned;

 private:
  struct Held {
    std::uint64_t serial = 0;
    Tick used = 0;
    bool reserved = false;
  };
  struct Reservation {
    Age age = 0;
    std::vector<LockId> missing, gathered;
  };

  Context& context_;
  HashMap<LockId, Held> held_;
  HashMap<LockId, Age> pins_;
  HashMap<LockId, Tick> sent_for_;
  std::map<std::uint32_t, Reservation> reservations_;
};

}  // namespace worldhold::sim
