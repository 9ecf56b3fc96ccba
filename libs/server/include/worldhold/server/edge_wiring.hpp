#pragma once

#include "worldhold/edge/edge.hpp"
#include "worldhold/world/world.hpp"

// What joins an edge to a world, for the server's threads and for a simulator that has none.
namespace worldhold::server {

edge::EdgeOptions edge_options(const Settings& settings, std::uint8_t number = 0, NodeId node = {});

/// Blocks on the chunk store. Any thread may call it.
edge::ArchiveAnswer look_up(const World& world, const edge::ArchiveQuery& query);

}  // namespace worldhold::server
