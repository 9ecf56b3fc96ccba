#pragma once

#include <span>
#include "../context.hpp"
#include "worldhold/base/hash_map.hpp"

namespace worldhold::sim {

/// Which server should run what. This is about speed alone: any server can run any entity, and locks keep that safe.
class Atlas {
 public:
  explicit Atlas(const Context& context) : context_(context), self_(context.options.node) {}

  void set(ClusterView view);
  const ClusterView& view() const { return view_; }
  bool takes_regions(NodeId node) const { return std::binary_search(takers_.begin(), takers_.end(), node); }
  /// The server that its client is connected to, or 0 if that is no member.
  NodeId edge_of(SessionId session) const;
  /// For what has no place yet: this server if it can, or else any. 0 if none can.
  NodeId host_for(std::uint64_t key) const;
  /// Where an entity of this server should be. It stays until it is well inside another's land.
  NodeId home_of(const Position& feet) const;

  /// For the leader. Regions stay listed for a while after their last player has gone.
  std::vector<RegionLoad> census(std::span<const EntityState> players);

 private:
  Region region_of(const Position& feet) const;
  NodeId owner_of(Region region) const;

  const Context& context_;
  const NodeId self_;
  ClusterView view_;
  std::vector<NodeId> takers_;
  HashMap<Region, NodeId> owners_;
  HashMap<Region, Tick> visited_;
};

}  // namespace worldhold::sim
