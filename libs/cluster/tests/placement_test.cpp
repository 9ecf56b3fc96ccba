#include "worldhold/cluster/placement.hpp"
#include <gtest/gtest.h>
#include <map>
#include "worldhold/base/random.hpp"
#include "worldhold/testing/support.hpp"

namespace worldhold::cluster {

namespace {

constexpr NodeId four[] = {NodeId{1}, NodeId{2}, NodeId{3}, NodeId{4}};

std::vector<RegionLoad> grid(Random& random) {
  std::vector<RegionLoad> regions(256);
  for (std::int32_t i = 0; i < 256; ++i) regions[i] = {{i / 16 - 8, i % 16 - 8}, random.below(40)};
  return regions;
}

TEST(Placement, BalancesAndKeepsNeighboursTogetherAndThenLeavesWellAlone) {
  for (const std::uint64_t seed : testing::seeds(20)) {
    Random random(seed);
    std::vector<RegionLoad> regions = grid(random);
    const std::vector<Lease> leases = place_regions(regions, four, {});
    std::map<NodeId, double> loads;
    double total = 0;
    int borders = 0;
    for (std::size_t i = 0; i < 256; ++i) {
      loads[leases.at(i).node] += regions[i].players;
      total += regions[i].players;
      borders +=
          (i % 16 != 0 && leases[i].node != leases[i - 1].node) + (i >= 16 && leases[i].node != leases[i - 16].node);
    }
    for (const NodeId server : four) EXPECT_NEAR(loads[server], total / 4, total / 40);
    // Four squares would have 32, and chance 360.
    EXPECT_LT(borders, 70);

    for (RegionLoad& region : regions) region.players += random.below(4);
    EXPECT_EQ(place_regions(regions, four, leases), leases);
    const std::vector<Lease> fewer = place_regions(regions, std::span(four).first(3), leases);
    EXPECT_TRUE(std::none_of(fewer.begin(), fewer.end(), [](const Lease& lease) { return lease.node == four[3]; }));
  }
}

}  // namespace

}  // namespace worldhold::cluster
