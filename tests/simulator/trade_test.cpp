#include <gtest/gtest.h>

#include "simulator.hpp"

namespace worldhold::simulator {
namespace {

std::ptrdiff_t count_of(const std::string& text, const std::string& part) {
  std::ptrdiff_t count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

TEST(Simulator, ThroughCrashesAndDisconnectsTheLedgerHoldsExactlyTheTradesThatWereReportedSaved) {
  for (const std::uint64_t seed : testing::seeds(4)) {
    SCOPED_TRACE("replay with SIM_SEED=" + std::to_string(seed));
    Simulator sim(seed, {.terrain = {.kind = TerrainKind::flat}, .terrain_view_metres = 32});
    for (int i = 0; i < 4; ++i) sim.add_player({});
    sim.faults = {{10, 5, std::chrono::milliseconds(40), std::chrono::milliseconds(60)}, 60};
    for (int tick = 0; tick < 2000; ++tick) {
      if (sim.random.percent(1)) sim.crash();
      for (Player& player : sim.players) {
        if (sim.random.percent(0.5)) sim.disconnect(player);
        if (!player.connection) sim.connect(player);
        if (!sim.random.percent(20)) continue;
        const TradeView& trade = player.client.belongings().trade();
        ItemAction action{.verb = ItemVerb::offer,
                          .partner = trade.open ? trade.partner : EntityId{sim.random.below(12)},
                          .items = {{"coin", 1}}};
        if (!trade.mine.empty()) action = {ItemVerb::confirm, 0, trade.partner, {}, trade.mine, trade.theirs};
        if (!trade.i_confirmed && (trade.mine.empty() || !trade.theirs.empty()))
          static_cast<void>(player.client.use_items(action));
      }
      sim.tick();
    }
    sim.faults = {};
    sim.ticks(100);
    sim.crash();

    for (const Player& player : sim.players) {
      const auto saved = std::count_if(player.events.begin(), player.events.end(), [](const client::Event& event) {
        const auto* answer = std::get_if<client::ItemsAnswered>(&event);
        return answer != nullptr && answer->verb == ItemVerb::confirm && answer->refusal == Refusal::none;
      });
      const auto history = sim.world().admin({"GET", "/admin/items", {{"holder", player.name}, {"history", "9999"}}});
      EXPECT_EQ(count_of(history.body, R"("amount":-1,"cause":"trade")"), saved);
      EXPECT_GT(saved, 5);
    }
    EXPECT_EQ(count_of(sim.world().admin({"GET", "/admin/audit"}).body, R"("faults":[])"), 1);
  }
}

}  // namespace
}  // namespace worldhold::simulator
