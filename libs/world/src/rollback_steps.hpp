#pragma once

#include "routes.hpp"
#include "worldhold/model/rollback.hpp"

namespace worldhold::world {

/// Feeds a rollback to the simulation, in transactions that are too small to hold a tick up.
class RollbackSteps {
 public:
  RollbackSteps(const Services& world, std::uint64_t number);

  [[nodiscard]] Result<void> add(Reversal reversal);
  /// On return all is saved.
  [[nodiscard]] Result<void> finish();

  RollbackTally total;

 private:
  Result<void> take_step();
  Result<void> reverse(std::vector<Reversal> reversals);
  Result<void> make_room();
  std::uint64_t resident_chunks() const;

  const Services& world_;
  const std::uint64_t resident_before_, number_;
  std::vector<Reversal> step_;
  std::size_t chunks_ = 0, transfers_ = 0;
};

}  // namespace worldhold::world
