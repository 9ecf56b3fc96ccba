#pragma once

#include <span>
#include <vector>
#include "worldhold/model/cluster.hpp"

namespace worldhold::cluster {

/// Deals regions out to servers: each gets one stretch of a curve that keeps neighbours together, and about as many
/// players as the others. What is good enough already stays as it is. The result is sorted by region.
std::vector<Lease> place_regions(std::vector<RegionLoad> regions, std::span<const NodeId> servers,
                                 std::span<const Lease> now);

}  // namespace worldhold::cluster
