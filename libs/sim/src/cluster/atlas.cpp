#include "atlas.hpp"

namespace worldhold::sim {

namespace {

constexpr std::uint32_t lease_idle_seconds = 10;
/// The hysteresis is a sixteenth of a region.
constexpr int margin_shift = 4;

}  // namespace

void Atlas::set(ClusterView view) {
  view_ = std::move(view);
  takers_.clear();
  for (const Peer& peer : view_.members) {
    if (peer.takes_regions) takers_.push_back(peer.id);
  }
  owners_ = {};
  for (const Lease& lease : view_.leases) {
    if (takes_regions(lease.node)) owners_[lease.region] = lease.node;
  }
}

NodeId Atlas::edge_of(SessionId session) const {
  const auto found = std::find_if(view_.members.begin(), view_.members.end(),
                                  [session](const Peer& peer) { return tag_of(peer.id) == tag_of(session); });
  return found == view_.members.end() ? NodeId{} : found->id;
}

NodeId Atlas::host_for(std::uint64_t key) const {
  if (takes_regions(self_)) return self_;
  return takers_.empty() ? NodeId{} : takers_[mix_bits(key) % takers_.size()];
}

Region Atlas::region_of(const Position& feet) const {
  const VoxelPos voxel = voxel_of(feet);
  return {voxel.x >> context_.options.region_bits, voxel.z >> context_.options.region_bits};
}

NodeId Atlas::owner_of(Region region) const {
  if (context_.options.checkered && !takers_.empty())
    return takers_[static_cast<std::uint32_t>(region.x + region.z) % takers_.size()];
  const NodeId* owner = find_in(owners_, region);
  return owner == nullptr ? NodeId{} : *owner;
}

NodeId Atlas::home_of(const Position& feet) const {
  const Region region = region_of(feet);
  const NodeId owner = owner_of(region);
  if (owner == NodeId{} || owner == self_) return takers_.empty() ? self_ : host_for(hash_bits(region));
  const std::int64_t margin = std::int64_t{units_per_metre} << context_.options.region_bits >> margin_shift;
  for (const std::int64_t x : {-margin, margin}) {
    for (const std::int64_t z : {-margin, margin}) {
      if (owner_of(region_of(feet + Position{x, 0, z})) == self_) return self_;
    }
  }
  return owner;
}

std::vector<RegionLoad> Atlas::census(std::span<const EntityState> players) {
  HashMap<Region, std::uint32_t> loads;
  for (const EntityState& player : players) ++loads[region_of(player.body.feet)];
  HashMap<Region, Tick> visited;
  for (const auto& [region, load] : loads) visited[region] = context_.tick;
  for (const Lease& lease : view_.leases) {
    const Tick last = visited_.try_emplace(lease.region, context_.tick).first->second;
    if (visited.try_emplace(lease.region, last).second && context_.tick - last < context_.ticks_in(lease_idle_seconds))
      loads[lease.region] = 0;
  }
  visited_ = std::move(visited);
  std::vector<RegionLoad> census;
  for (const auto& [region, load] : loads) census.push_back({region, load});
  return census;
}

}  // namespace worldhold::sim
