#pragma once

#include "referee.hpp"

namespace worldhold::sim {

/// Runs what a game has asked for at a time: timers, entities' thoughts and their despawning. What cannot run yet stays
/// where it is, so nothing queues up.
class Clockwork {
 public:
  Clockwork(const Objects& objects, Referee& referee) : objects_(objects), referee_(referee) {}

  void run();
  /// Writes down where persistent entities have got to.
  void save_entities();

 private:
  void fire_timers();
  bool fires_here(Handle owner) const;
  void fire(const std::string& key, Handle owner);
  void ring(EntityId id);
  void think(EntityId id);
  bool watched(EntityId id);

  const Objects& objects_;
  Referee& referee_;
  HashSet<SectorPos> watched_;  // Columns.
};

}  // namespace worldhold::sim
