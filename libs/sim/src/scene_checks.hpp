#pragma once

#include <cmath>
#include "transaction.hpp"

namespace worldhold::sim {

/// Of timers, and of entities: a machine that breeds must not take the room or the tick from others.
inline constexpr std::size_t owned_max = 16'384;

/// Fails the handler unless `holds`, and says whether it may go on.
inline bool require(Transaction& transaction, bool holds, const char* expected) {
  if (!holds) transaction.refuse(Refusal::rules_failed, expected);
  return !transaction.stopped();
}

inline bool require_inside(Transaction& transaction, const Position& position) {
  return require(transaction, kept_in_world(position) == position, "expected a position inside the world");
}

inline bool require_finite(Transaction& transaction, Vector vector) {
  return require(transaction, std::isfinite(vector.x + vector.y + vector.z), "expected finite numbers");
}

/// Up to 100 years.
inline bool require_seconds(Transaction& transaction, double seconds) {
  return require(transaction, seconds >= 0 && seconds <= 3.2e9, "expected a time from 0 seconds to 100 years");
}

}  // namespace worldhold::sim
