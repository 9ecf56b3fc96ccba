#pragma once

#include "population.hpp"

namespace worldhold::sim {

/// Puts into the frame what has really changed about a game's entities.
class Announcer {
 public:
  Announcer(Context& context, Crowd& crowd, Population& population, EntityIds& ids, Trails& trails)
      : context_(context), crowd_(crowd), population_(population), ids_(ids), trails_(trails) {}

  /// At the end of each tick.
  void announce();

 private:
  void retire(EntityId id);
  void describe(EntityId id);
  void tell_owner(EntityId id);
  void review(Handle player);
  void note_concern(EntityId id, Handle player);

  Context& context_;
  Crowd& crowd_;
  Population& population_;
  EntityIds& ids_;
  Trails& trails_;
  /// By player, what has to be told anew when it joins or leaves: things that it owns, or that are hidden from it.
  HashMap<Handle, HashSet<Handle>> concerns_;
};

}  // namespace worldhold::sim
