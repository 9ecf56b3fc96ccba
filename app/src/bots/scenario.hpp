#pragma once

#include <memory>
#include <string_view>

#include "bot_client.hpp"
#include "runner.hpp"

namespace worldhold::app::bots {

/// Where a bot starts, in metres from the spawn, and how it moves.
struct Part {
  std::int32_t spawn_x, spawn_z;
  Runner runner;
};

/// What the bots do. They all run; a scenario places them, and may have them do more.
class Scenario {
 public:
  [[nodiscard]] static Result<std::unique_ptr<Scenario>> named(std::string_view name, std::uint32_t bots,
                                                               std::uint64_t seed);
  virtual ~Scenario() = default;

  virtual Part cast(std::uint32_t bot) = 0;
  /// Called each tick of the run for a bot that is in the world. Returns how many requests it made
  /// that the run should wait for; a confirmation may wait for a partner who has stopped.
  virtual int act(std::uint32_t /*bot*/, BotClient& /*client*/) { return 0; }
  /// Whether the answer is the first word that a trade has been saved.
  virtual bool completes_trade(std::uint32_t /*bot*/, const client::ItemsAnswered& /*answer*/) { return false; }
};

}  // namespace worldhold::app::bots
