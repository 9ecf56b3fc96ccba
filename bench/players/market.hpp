#pragma once

#include <memory>

#include "worldhold/base/random.hpp"
#include "worldhold/testing/support.hpp"
#include "worldhold/world/world.hpp"

namespace worldhold::bench {

inline constexpr std::uint32_t account_count = 100'000;
enum class Partners { uniform, one_hot, across_servers };

/// The id of account `index`: the odd ones lie in the upper half of the shards.
std::uint64_t account_id(std::uint32_t index);
std::pair<std::uint32_t, std::uint32_t> pick_partners(Random& random, Partners partners);
/// A new schema of the database.
std::string fresh_schema(const std::string& url);

/// A real world with all its accounts online, driven through the commands that an edge would give it.
class Market {
 public:
  /// No URL stands for SQLite. With two, the upper half of the shards moves to the second.
  explicit Market(const std::vector<std::string>& urls);

  /// Of guests who are known already, from the check of their secret until they stand in the world.
  double logins_a_second();
  void let_all_in();
  /// Counts until the player database holds them all, and checks that by an audit.
  double trades_a_second(Partners partners);
  /// At 20 ticks and 10,000 trades a second, from the tick that takes the last confirmation.
  double p99_ticks_to_saved();

 private:
  void tick();
  void join(const std::vector<Identity>& players);
  void queue_trade(Partners partners);

  testing::TempFolder folder_;
  std::unique_ptr<World> world_;
  Commands commands_;
  Frame frame_;
  Random random_{1};
  std::vector<EntityId> entities_;  // By session, which is one more than the account's index.
  std::uint64_t joined_ = 0, key_ = 0, asked_ = 0, saved_ = 0;
  std::vector<std::uint32_t> waits_;
};

}  // namespace worldhold::bench
