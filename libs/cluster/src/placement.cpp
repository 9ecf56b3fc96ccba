#include "worldhold/cluster/placement.hpp"
#include <map>
#include <numeric>
#include "worldhold/base/hash_map.hpp"

namespace worldhold::cluster {

namespace {

/// Moving players costs more than a small imbalance does.
constexpr double imbalance_max = 1.15;
constexpr std::uint64_t players_worth_moving = 4;

/// Its place on a Hilbert curve.
std::uint64_t along_curve(Region region) {
  auto x = static_cast<std::uint32_t>(region.x + world_limit), z = static_cast<std::uint32_t>(region.z + world_limit);
  std::uint64_t place = 0;
  for (std::uint32_t side = world_limit; side != 0; side >>= 1) {
    const bool right = (x & side) != 0, up = (z & side) != 0;
    place = place << 2 | ((right ? 3 : 0) ^ (up ? 1 : 0));
    if (up) continue;
    if (right) x = ~x, z = ~z;
    std::swap(x, z);
  }
  return place;
}

/// The number of each region's stretch, where none has more than `most` players.
std::vector<std::size_t> cut(std::span<const RegionLoad> regions, std::uint64_t most) {
  std::vector<std::size_t> stretches;
  std::size_t stretch = 0;
  std::uint64_t players = 0;
  for (const RegionLoad& region : regions) {
    if ((players += region.players) > most) {
      ++stretch;
      players = region.players;
    }
    stretches.push_back(stretch);
  }
  return stretches;
}

std::uint64_t least_possible_load(std::span<const RegionLoad> regions, std::size_t servers) {
  std::uint64_t low = 0, high = 0;
  for (const RegionLoad& region : regions) {
    low = std::max<std::uint64_t>(low, region.players);
    high += region.players;
  }
  while (low < high) {
    const std::uint64_t middle = std::midpoint(low, high);
    cut(regions, middle).back() < servers ? high = middle : low = middle + 1;
  }
  return low;
}

/// Gives each stretch to the server that has the most of it already.
std::vector<NodeId> deal(std::span<const RegionLoad> regions, std::span<const std::size_t> stretches,
                         std::span<const NodeId> owners, std::span<const NodeId> servers) {
  std::map<std::pair<std::size_t, NodeId>, std::uint64_t> overlaps;
  for (std::size_t stretch = 0; stretch <= stretches.back(); ++stretch) {
    for (const NodeId server : servers) overlaps[{stretch, server}] = 0;
  }
  for (std::size_t i = 0; i < regions.size(); ++i) overlaps[{stretches[i], owners[i]}] += regions[i].players + 1;
  std::vector<std::pair<std::pair<std::size_t, NodeId>, std::uint64_t>> ranked(overlaps.begin(), overlaps.end());
  std::stable_sort(ranked.begin(), ranked.end(), [](const auto& a, const auto& b) { return a.second > b.second; });
  std::vector<NodeId> takers(servers.size());
  for (const auto& [pair, overlap] : ranked) {
    const auto [stretch, server] = pair;
    if (takers[stretch] == NodeId{} && std::count(takers.begin(), takers.end(), server) == 0) takers[stretch] = server;
  }
  std::vector<NodeId> dealt(regions.size());
  std::transform(stretches.begin(), stretches.end(), dealt.begin(),
                 [&](std::size_t stretch) { return takers[stretch]; });
  return dealt;
}

}  // namespace

std::vector<Lease> place_regions(std::vector<RegionLoad> regions, std::span<const NodeId> servers,
                                 std::span<const Lease> now) {
  if (regions.empty() || servers.empty()) return {};
  std::sort(regions.begin(), regions.end(),
            [](const auto& a, const auto& b) { return along_curve(a.region) < along_curve(b.region); });
  HashMap<Region, NodeId> kept;
  for (const Lease& lease : now) {
    if (std::count(servers.begin(), servers.end(), lease.node) != 0) kept[lease.region] = lease.node;
  }
  // One without an owner joins the stretch that it lies in.
  const auto first =
      std::find_if(regions.begin(), regions.end(), [&](const auto& each) { return kept.contains(each.region); });
  NodeId owner = first == regions.end() ? servers.front() : kept.at(first->region);
  std::vector<NodeId> owners;
  HashMap<NodeId, std::uint64_t> loads;
  std::uint64_t busiest = 0;
  for (const RegionLoad& region : regions) {
    if (const NodeId* earlier = find_in(kept, region.region)) owner = *earlier;
    owners.push_back(owner);
    busiest = std::max(busiest, loads[owner] += region.players);
  }
  const std::uint64_t best = least_possible_load(regions, servers.size());
  if (static_cast<double>(busiest) > imbalance_max * static_cast<double>(best) + players_worth_moving)
    owners = deal(regions, cut(regions, best), owners, servers);

  std::vector<Lease> leases;
  for (std::size_t i = 0; i < regions.size(); ++i) leases.push_back({regions[i].region, owners[i]});
  std::sort(leases.begin(), leases.end(), [](const Lease& a, const Lease& b) { return a.region < b.region; });
  return leases;
}

}  // namespace worldhold::cluster
