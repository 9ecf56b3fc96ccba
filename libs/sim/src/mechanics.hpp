#pragma once

#include "path_desk.hpp"
#include "population.hpp"

namespace worldhold::sim {

/// Moves a game's entities. Those at rest cost nothing.
class Mechanics {
 public:
  Mechanics(Context& context, Land& land, Crowd& crowd, Population& population, Trails& trails, PathDesk& paths)
      : context_(context), land_(land), crowd_(crowd), population_(population), trails_(trails), paths_(paths) {}

  /// Call it after Population::define.
  void prepare();
  /// After the players have moved.
  void move_all();
  /// Walkers look again at the ground that these chunks held.
  void stir(const ChunkBox& chunks);

  /// The owner takes them away.
  std::vector<happening::Contact> contacts;

 private:
  // These say whether it is still in motion.
  bool move(EntityId id);
  bool walk(EntityId id, Entity& entity);
  bool fly(EntityId id, Entity& entity);
  void follow_path(Entity& entity) const;
  void find_touches(EntityId player);

  Context& context_;
  Land& land_;
  Crowd& crowd_;
  Population& population_;
  Trails& trails_;
  PathDesk& paths_;
  std::vector<Mover> movers_;  // By type.
  bool any_touches_ = false;
  std::vector<EntityId> moving_;
};

}  // namespace worldhold::sim
