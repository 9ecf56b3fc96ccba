#pragma once

#include "session.hpp"

namespace worldhold::store {

/// A stretch of the cleaner's way through the keys. It copies what lies in segments that are marked as victims.
struct Sweep {
  Key cursor = key_end;
  std::int64_t budget_bytes = 0;
  /// Also copies each octant of 8 x 8 x 8 chunks whose records are scattered.
  bool restores_order = false;

  bool going() const { return cursor < key_end && budget_bytes > 0; }
};

/// Writes the pages that a round changed, and moves the sweep on in the same pass, so that the cleaner's copies come
/// out in key order and never race with a writer. Nothing is durable or visible until the result has been saved.
Checkpoint fold(Session& session, const Round& round, Sweep& sweep);

}  // namespace worldhold::store
