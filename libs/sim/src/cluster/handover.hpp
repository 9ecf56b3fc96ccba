#pragma once

#include "../requests.hpp"
#include "../trades.hpp"
#include "switchboard.hpp"

namespace worldhold::sim {

/// Passes entities and locks on to the server that needs them, or whose land they are in, and takes up those that come.
/// An avatar or a persistent entity runs only where its lock is, so none ever runs twice.
class Handover {
 public:
  Handover(const Objects& objects, Residents& residents, const Atlas& atlas, Switchboard& switchboard,
           Requests& requests, Trades& trades)
      : objects_(objects),
        residents_(residents),
        atlas_(atlas),
        switchboard_(switchboard),
        requests_(requests),
        trades_(trades),
        self_(objects.context.options.node) {}

  void receive(const Grant& grant);
  void receive(const Ask& ask) { asks_.emplace_back(objects_.context.tick, ask); }

  /// Before anything moves. Sessions that turn out to be over are added to `leaves`.
  void take_up(Tidings& tidings, std::vector<SessionId>& leaves);
  /// After the tick's last transaction, and Residents::review.
  void pass_on(Tidings& tidings);
  /// The lock of no entity.
  void release(LockId lock, NodeId to);

  /// Persistent entities may be without a server.
  void look_for_dormant() { dormant_due_ = objects_.context.tick; }
  const HandOverCounts& counts() const { return counts_; }

 private:
  std::optional<LockId> lock_under(EntityId id);
  std::optional<EntityId> entity_under(LockId lock);
  bool can_release(LockId lock) const;

  void adopt_orphans(Tidings& tidings);
  bool try_to_run(EntityId id, std::vector<SessionId>& leaves);
  void run(EntityId id, std::vector<SessionId>& leaves);
  void restore_dormant();

  bool answer(const Ask& ask, Tidings& tidings);
  bool send(EntityId id, const Ask& ask, Tidings& tidings);
  void send_home(Tidings& tidings);
  void summon();

  const Objects& objects_;
  Residents& residents_;
  const Atlas& atlas_;
  Switchboard& switchboard_;
  Requests& requests_;
  Trades& trades_;
  const NodeId self_;
  std::vector<std::pair<Tick, Ask>> asks_;
  Commands recalled_;
  std::vector<Handle> dormant_, missed_;
  Tick dormant_due_ = 0;
  HandOverCounts counts_;
};

}  // namespace worldhold::sim
