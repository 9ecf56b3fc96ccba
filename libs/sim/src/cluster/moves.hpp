#pragma once

#include "residents.hpp"
#include "worldhold/base/ring.hpp"

namespace worldhold::sim {

/// Writes and reads where entities are. Each tick, a server tells another only of those near to where that one has
/// clients or entities; every few seconds it tells everyone of all that have moved. Each is encoded once.
class Moves {
 public:
  Moves(const Objects& objects, Residents& residents);

  /// Call it once a tick, after Residents::review.
  void gather(Tidings& tidings);
  /// What a server that occupies these cells needs of this tick.
  std::vector<Buffer> for_peer(const HashSet<Region>& occupied) const;
  /// This server's own cells, sorted.
  std::vector<Region> occupied();

  /// `ids` turns the writer's ids into this server's.
  void read(Bytes block, NodeId writer, std::span<const std::optional<EntityId>> ids);

 private:
  struct Told {
    Position feet;
    Look look;
    bool waits = false;
  };

  Region cell_of(const Position& feet) const;
  void add(const EntityState& state, bool far_seen, Buffer& lasting);
  void tell(const EntityState& state, Buffer& lasting);

  const Objects& objects_;
  Residents& residents_;
  const int cell_bits_;
  HashMap<Region, Buffer> cells_;
  std::vector<Told> told_;  // By id.
  Ring<std::pair<Tick, EntityId>> waiting_;
};

}  // namespace worldhold::sim
