#pragma once

#include <memory>

#include "transaction.hpp"
#include "worldhold/model/rollback.hpp"

namespace worldhold::sim {

struct RollBack {
  std::shared_ptr<const RollbackStep> step;
  std::shared_ptr<RollbackTally> tally;  // Overwritten by each attempt.
};

/// Moves as much of each item as it can, and spares a chest that still holds something.
void roll_back(const RollBack& order, Transaction& transaction);

}  // namespace worldhold::sim
