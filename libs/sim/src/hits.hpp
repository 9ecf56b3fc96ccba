#pragma once

#include "population.hpp"

namespace worldhold::sim {

/// A ray against the land and a game's entities.
struct Shot {
  Position from;
  Vector direction;  // Of length 1.
  double metres = 0;
  Handle shooter{};  // It is never hit, nor is what it rides on or what rides on it.
  Tick as_of = 0;    // Unless 0, entities count where they were then, and only those that the shooter may see.
};

/// Sets `missing` if a chunk on the way is not here yet.
std::optional<Hit> first_hit(const Shot& shot, Land& land, Population& population, const Trails& trails, bool& missing);

}  // namespace worldhold::sim
