#pragma once

#include <map>

#include "json.hpp"
#include "routes.hpp"
#include "worldhold/model/rollback.hpp"

namespace worldhold::world {

/// Adds up what a rollback takes from players and gives back to them.
class Loot {
 public:
  void add_due(const Repayment& repayment);
  void add_unpaid(const Repayment& repayment);
  bool empty() const { return accounts_.empty(); }
  /// For a preview: what is due and no longer held would go unpaid.
  [[nodiscard]] Result<void> estimate_unpaid(const Services& world);
  /// With whom each has passed the missing goods on to since that time.
  Result<Json> describe(const Services& world, std::int64_t since_ms) const;

 private:
  struct Account {
    std::int64_t due = 0, unpaid = 0;  // From the player.
  };
  using Key = std::tuple<HolderId, std::string, ItemId>;

  void add(const Repayment& repayment, std::int64_t Account::*side);

  std::map<Key, Account> accounts_;
};

}  // namespace worldhold::world
