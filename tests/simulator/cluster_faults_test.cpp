#include "borderland.hpp"
#include "worldhold/testing/engines.hpp"

namespace worldhold::simulator {

namespace {

TEST(HandOver, WhicheverServerDiesAtWhicheverStepTheCartAndItsRiderExistOnce) {
  for (std::size_t victim = 0; victim < 3; ++victim) {
    for (int step = 0; step < 10; ++step) {
      SCOPED_TRACE("server " + std::to_string(victim) + " dies after " + std::to_string(step) + " ticks");
      Borderland land(1, {{ServerRole::sim, ServerRole::sim, ServerRole::edge, ServerRole::edge}, true});
      land.faults.bus.delay = 50ms;
      Player& player = land.join(2, {8, 8});
      const Handle vehicle = land.spawn(cart, land.at(8, 0, 8));
      land.run([&](Scene& scene) {
        scene.attach(player.handle, vehicle, {});
        scene.move({}, avatar_of(player.handle), {"gem"});
        scene.teleport(vehicle, land.at(40, 0, 8));
      });
      land.ticks(step);
      land.sites[victim].reset();
      land.ticks(80);
      EXPECT_EQ(player.connection.has_value(), victim != 2);
      if (!player.connection) land.connect(player);
      land.ticks(20);
      const Position before = player.client.body()->feet;
      land.run([&](Scene& scene) { scene.detach(player.handle); });
      player.input = {.forward = 127};
      land.ticks(60);
      EXPECT_LT(land.info(player.handle).feet.z, before.z);
      EXPECT_EQ(land.running_avatars(), 1);
      EXPECT_EQ(seen_by(player, cart).size(), 1);
      EXPECT_EQ(land.held(player.name, "gem"), 1);
      land.expect_clean_audit();
    }
  }
}

TEST(Fencing, AServerThatWakesAfterItsTakeoverSavesNothing) {
  Borderland land(1);
  Player &sleeper = land.join(1, {-8, 8}), &other = land.join(0, {3, 8});
  ASSERT_EQ(land.sites[1]->world->status().avatars, 1);
  const VoxelPos pos = voxel_of(land.at(-3, 0, 8));
  must(sleeper.client.edit(pos, materials::planks));
  land.ticks(20);
  land.sites[1]->frozen = true;
  must(sleeper.client.edit(pos, materials::stone));
  must(other.client.edit(pos, materials::dirt));
  land.ticks(60);
  EXPECT_EQ(count_saved<client::EditAnswered>(other), 1);
  // It runs the edit before it has heard anything.
  land.faults.slow_storage_percent = 100;
  land.sites[1]->frozen = false;
  land.ticks(5);
  land.faults = {};
  land.ticks(20);
  EXPECT_TRUE(land.sites[1]->world->lost());
  EXPECT_EQ(count_saved<client::EditAnswered>(sleeper), 1);
  land.sites[1].reset();
  land.expect_clean_audit();
  EXPECT_EQ(chunk_on_server(land.world(), chunk_of(pos))[index_in_chunk(pos)], materials::dirt);
}

/// Kills, freezes, cuts off and restarts all servers but the first, which the test itself speaks through.
void wreak_havoc(Borderland& land) {
  Random& random = land.random;
  const std::size_t server = 1 + random.below(static_cast<std::uint32_t>(land.sites.size()) - 1);
  std::unique_ptr<Site>& site = land.sites[server];
  if (!site || (!site->frozen && site->world->lost())) {
    if (random.percent(10)) land.start(server, random.between(-5000, 5000) * 1ms);
  } else if (site->frozen || land.cut_off.contains(site->world->node())) {
    if (!random.percent(6)) return;
    site->frozen = false;
    land.cut_off.erase(site->world->node());
  } else if (random.percent(0.5)) {
    site.reset();
  } else if (random.percent(0.5)) {
    site->frozen = true;
  } else if (random.percent(0.5)) {
    land.cut_off.insert(site->world->node());
  } else if (random.percent(0.2)) {
    site->disconnect_all();
    static_cast<void>(site->world->close());
    site.reset();
  }
}

void trade_and_act(Borderland& land, Player& player) {
  Random& random = land.random;
  if (!player.connection || player.client.body() == nullptr || !random.percent(15)) return;
  const std::vector<EntityId> others = seen_by(player, avatar_type), carts = seen_by(player, cart);
  const auto any_of = [&](const std::vector<EntityId>& ids) {
    return ids[random.below(static_cast<std::uint32_t>(ids.size()))];
  };
  const TradeView& trade = player.client.belongings().trade();
  if (random.percent(10)) {
    must(player.client.act("count", {}, {}, land.now()));
  } else if (random.percent(10) && !carts.empty()) {
    must(player.client.act("load", {std::to_string(value_of(any_of(carts)))}, {}, land.now()));
  } else if (trade.mine.empty() && !others.empty()) {
    static_cast<void>(player.client.use_items(
        {.verb = ItemVerb::offer, .partner = trade.open ? trade.partner : any_of(others), .items = {{"coin", 1}}}));
  } else if (!trade.theirs.empty() && !trade.i_confirmed) {
    static_cast<void>(player.client.use_items({ItemVerb::confirm, 0, trade.partner, {}, trade.mine, trade.theirs}));
  }
}

void expect_books_to_agree(Borderland& land, Handle vehicle) {
  std::int64_t tallies = 0, receipts = 0, trades = 0;
  for (const Player& player : land.players) {
    tallies += land.held(player.name, "tally");
    receipts += land.held(player.name, "receipt");
    EXPECT_EQ(land.held(player.name, "echo"), land.held(player.name, "tally")) << "each timer fires once";
    const auto history = land.admin({"GET", "/admin/items", {{"holder", player.name}, {"history", "9999"}}})["history"];
    const auto stored = std::count_if(history.begin(), history.end(), [](const auto& entry) {
      return entry["cause"] == "trade" && entry["amount"] == -1;
    });
    const auto answers = player.all<client::ItemsAnswered>();
    EXPECT_GE(stored, std::count_if(answers.begin(), answers.end(), [](const auto& answer) {
                return answer.verb == ItemVerb::confirm && answer.refusal == Refusal::none;
              }));
    EXPECT_GE(land.held(player.name, "tally") + land.held(player.name, "receipt"),
              count_saved<client::ActAnswered>(player));
    trades += stored;
  }
  land.run([&](Scene& scene) {
    EXPECT_EQ(scene.stored("count"), std::to_string(tallies));
    EXPECT_EQ(scene.field(vehicle, 0), receipts);
  });
  EXPECT_TRUE(tallies > 0 && receipts > 0 && trades > 0);
  land.expect_clean_audit();
}

class Havoc : public ::testing::TestWithParam<sql::Engine> {};
WORLDHOLD_ON_EACH_ENGINE(Havoc);

TEST_P(Havoc, LosesNothingSavedDoublesNothingAndEndsWithOneWorld) {
  for (const std::uint64_t seed : testing::seeds(3)) {
    SCOPED_TRACE("replay with SIM_SEED=" + std::to_string(seed));
    Settings settings{
        .terrain = {.kind = TerrainKind::flat}, .entity_view_metres = 256, .terrain_view_metres = terrain_range_m};
    settings.limits.trade_metres = 1000;
    if (GetParam() == sql::Engine::postgres) settings.database = testing::PostgresSchema().url;
    Borderland land(seed, {{ServerRole::edge, ServerRole::all, ServerRole::all, ServerRole::sim}, seed % 3 != 0},
                    settings);
    Random& random = land.random;
    const Handle vehicle = land.spawn(cart, land.at(0, 0, 0));
    for (int i = 0; i < 10; ++i) land.add_player({random.between(-30, 30), random.between(-30, 30)});

    Play play(land);
    for (int tick = 0; tick < 1200; ++tick) {
      if (tick % 100 == 0)
        land.faults = {.link = {5, 1, 20ms, 40ms},
                       .slow_storage_percent = random.below(3) * 30.0,
                       .slow_archive_percent = 50,
                       .slow_edge_percent = 10,
                       .bus = {random.below(3) * 10.0, 5, random.below(60) * 1ms, random.below(2) * 80ms}};
      wreak_havoc(land);
      for (Player& player : land.players) trade_and_act(land, player);
      play.tick();
      ASSERT_FALSE(land.world().lost());
    }

    land.faults = {};
    land.cut_off.clear();
    for (int round = 0; round < 2; ++round) {
      for (std::size_t server = 1; server < land.sites.size(); ++server) {
        if (!land.sites[server] || land.sites[server]->world->lost()) land.start(server);
        land.sites[server]->frozen = false;
      }
      land.ticks(100);
    }
    for (Player& player : land.players) {
      player.input = {.buttons = buttons::fly};
      if (!player.connection) land.connect(player);
    }
    land.ticks(300);
    EXPECT_EQ(land.running_avatars(), land.players.size());
    for (Player& player : land.players) {
      SCOPED_TRACE(player.name);
      ASSERT_TRUE(player.connection && player.client.body() != nullptr);
      expect_same_land(land, player);
      const Position truth = land.info(player.handle).feet;
      EXPECT_EQ(player.client.body()->feet, truth);
      const auto is_near = [&](const Player& other) {
        return distance_squared(voxel_of(other.client.body()->feet), voxel_of(truth)) < 250 * 250;
      };
      EXPECT_GE(seen_by(player, avatar_type).size() + 1,
                std::count_if(land.players.begin(), land.players.end(), is_near));
      EXPECT_LT(seen_by(player, avatar_type).size(), land.players.size());
    }
    expect_books_to_agree(land, vehicle);
    play.expect_saved();
    for (const std::string& line : land.log)
      ASSERT_TRUE(line.find("makes no sense") == std::string::npos && !line.starts_with(fault_in_log)) << line;
  }
}

}  // namespace

}  // namespace worldhold::simulator
