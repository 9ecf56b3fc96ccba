#include <gtest/gtest.h>

#include "play.hpp"

namespace worldhold::simulator {
namespace {

using namespace std::chrono_literals;

/// Stale is allowed while the network is bad, but wrong never is.
void expect_nothing_made_up(const Simulator& sim, const Player& player) {
  player.client.entities().for_each([&](EntityId id, const client::Entity& entity) {
    const protocol::FinePos* truth = sim.was_at(id, entity.tick);
    ASSERT_NE(truth, nullptr);
    ASSERT_TRUE(protocol::same_step(*truth, entity.pose.pos, entity.step_bits));
  });
}

void expect_same_entities(const Simulator& sim, const Player& player) {
  const client::Client& client = player.client;
  const protocol::FinePos own = protocol::fine_of(client.body()->feet);
  const std::int64_t range = client.welcome()->entity_range_m * protocol::fine_per_metre;
  int shown = 0;
  client.entities().for_each([&](EntityId, const client::Entity&) { ++shown; });
  for (const EntityState& avatar : sim.avatars()) {
    const protocol::FinePos pos = protocol::fine_of(avatar.body.feet);
    if (avatar.entity == client.welcome()->entity) {
      EXPECT_EQ(*client.body(), avatar.body);
    } else if (const client::Entity* seen = client.entities().find(avatar.entity)) {
      --shown;
      const int far_bits = protocol::grid_of(protocol::Level::far).step_bits;
      EXPECT_TRUE(protocol::same_step(seen->pose.pos, pos, distance_squared(pos, own) <= range * range ? 0 : far_bits));
    } else {
      EXPECT_GT(distance_squared(pos, own), range * range) << "one in range is missing";
    }
  }
  EXPECT_EQ(shown, 0) << "ghosts remain";
}

TEST(Simulator, OnceTheFaultsStopEveryViewIsTheServersAndNoSavedEditIsLost) {
  for (const std::uint64_t seed : testing::seeds(6)) {
    SCOPED_TRACE("replay with SIM_SEED=" + std::to_string(seed));
    Simulator sim(seed, small_world(seed));
    Random& random = sim.random;
    const std::int32_t spread = seed % 2 == 0 ? 10 : 120;
    for (int i = 0; i < 12; ++i)
      sim.add_player({random.between(-spread, spread), random.between(-spread, spread)}, i == 0);

    Play play(sim);
    for (int tick = 0; tick < 800; ++tick) {
      if (tick % 100 == 0) {
        sim.faults = {
            {random.below(4) * 10.0, random.below(10) * 1.0, random.below(300) * 1ms, random.below(200) * 1ms},
            random.below(95) * 1.0,
            random.below(95) * 1.0,
            random.below(3) * 25.0};
      }
      if (random.percent(0.25)) sim.crash();
      play.tick();
      for (const Player& player : sim.players) {
        if (player.connection) {
          ASSERT_NO_FATAL_FAILURE(expect_nothing_made_up(sim, player)) << "tick " << tick;
        }
      }
    }

    sim.faults = {};
    for (Player& player : sim.players) {
      // Hovering, since one that floats in water never comes to rest.
      player.input = {.buttons = buttons::fly};
      if (!player.connection) sim.connect(player);
    }
    sim.ticks(300);
    for (Player& player : sim.players) {
      SCOPED_TRACE(player.name);
      ASSERT_TRUE(player.connection && player.client.body() != nullptr);
      expect_same_entities(sim, player);
      expect_same_land(sim, player);
    }

    sim.crash();
    play.expect_saved();
  }
}

TEST(Simulator, PredictionIsExactOverASlowLink) {
  Simulator sim(1, small_world(1));
  sim.faults.link = {.loss_percent = 2, .delay = 150ms};
  Player& player = sim.add_player({});
  sim.ticks(60);
  const Position start = player.client.body()->feet;
  const std::uint32_t corrections = player.client.corrections();
  for (int tick = 0; tick < 400; ++tick) {
    player.input = {.forward = 127,
                    .buttons = static_cast<std::uint8_t>(tick % 30 == 0 ? buttons::jump : 0),
                    .look = {static_cast<std::uint16_t>(tick * 60)}};
    sim.tick();
  }
  EXPECT_GT(distance_squared(voxel_of(start), voxel_of(player.client.body()->feet)), 20 * 20);
  EXPECT_EQ(player.client.corrections(), corrections);
}

TEST(Simulator, AfterARestartAPlayerIsWhereItLeftAndFetchesNoChunkAgain) {
  Simulator sim(1, small_world(1));
  Player& player = sim.add_player({});
  sim.ticks(20);
  for (int height = 1; height < 3; ++height)
    must(import_slab(sim, chunk_of(voxel_of(player.client.body()->feet)) + ChunkPos{0, height, 0}));
  player.input = {.forward = -127};
  sim.ticks(40);
  player.input = {};
  sim.ticks(40);
  const Position left_at = player.client.body()->feet;
  sim.disconnect(player);
  sim.ticks(40);
  EXPECT_GT(sim.site().chunks_read, 0);
  sim.crash();

  sim.connect(player);
  for (int tick = 0; tick < 100 && !player.client.land_complete(); ++tick) sim.tick();
  EXPECT_TRUE(player.client.land_complete());
  EXPECT_EQ(player.client.body()->feet, left_at);
  EXPECT_EQ(sim.site().chunks_read, 0);
}

}  // namespace
}  // namespace worldhold::simulator
