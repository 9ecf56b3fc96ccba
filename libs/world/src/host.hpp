#pragma once

#include "membership.hpp"
#include "scribe.hpp"
#include "storage.hpp"
#include "worldhold/sim/simulation.hpp"

namespace worldhold::world {

/// Lets the tick and the admin API take turns at the simulation. No turn does I/O.
class Host {
 public:
  /// `membership` is null outside a cluster.
  Host(Storage& storage, Membership* membership, Scribe& scribe, const SimulationOptions& options,
       const Generator& generator, std::vector<Entry> entries)
      : storage_(storage),
        membership_(membership),
        scribe_(scribe),
        simulation_(options, generator, storage.materials_at_opening(), std::move(entries)) {}

  /// Delivers the simulation's mail, gives it to `use`, and sends its mail off.
  template <class Use>
  auto turn(const Use& use) {
    const std::lock_guard lock(mutex_);
    storage_.collect(inbox_);
    if (membership_ != nullptr) membership_->collect(inbox_);
    simulation_.receive(inbox_);
    const Dispatch at_the_end{*this};
    return use(simulation_);
  }

  template <class Use>
  auto look(const Use& use) const {
    const std::lock_guard lock(mutex_);
    return use(simulation_);
  }

 private:
  struct Dispatch {
    ~Dispatch() {
      Outbox& outbox = host.simulation_.outbox();
      if (host.membership_ != nullptr) host.membership_->prepare(outbox.cluster);
      host.storage_.dispatch(outbox);
      if (host.membership_ != nullptr) host.membership_->dispatch(outbox.cluster);
      host.scribe_.take(outbox);
    }
    Host& host;
  };

  Storage& storage_;
  Membership* membership_;
  Scribe& scribe_;
  mutable std::mutex mutex_;
  Simulation simulation_;
  Inbox inbox_;
};

}  // namespace worldhold::world
