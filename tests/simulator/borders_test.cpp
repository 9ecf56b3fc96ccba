#include <gmock/gmock.h>
#include "borderland.hpp"

namespace worldhold::simulator {

namespace {

TEST(Borders, AWalkerCrossesThemWithoutACorrectionOrALateHandOver) {
  Borderland land(1, {{ServerRole::edge, ServerRole::sim, ServerRole::sim}, true});
  Player &walker = land.join(0, {0, 16}), &watcher = land.join(0, {60, 8});
  const std::uint32_t corrections = walker.client.corrections();
  const std::uint64_t before = land.hand_overs();
  walker.input = {.forward = 127, .look = east};
  land.ticks(500);
  walker.input = {};
  land.ticks(60);
  EXPECT_GE(land.hand_overs() - before, 3);
  EXPECT_EQ(land.total([](const WorldStatus& status) { return status.hand_overs.late; }), 0);
  EXPECT_EQ(walker.client.corrections(), corrections);
  EXPECT_EQ(walker.all<client::Entered>().size(), 1);
  EXPECT_LT(error_of(watcher, seen_by(watcher).at(0), walker.client.body()->feet), 0.1);
  EXPECT_EQ(land.running_avatars(), 2);
}

TEST(Borders, PacingOnOneHandsNobodyOver) {
  Borderland land(1);
  Player& player = land.join(0, {-1, 16});
  const std::uint64_t before = land.hand_overs();
  for (int turn = 0; turn < 20; ++turn) {
    player.input = {.forward = 127, .look = turn % 2 == 0 ? east : west};
    land.ticks(7);
    EXPECT_EQ(player.client.body()->feet.x > 0, turn % 2 == 0);
  }
  EXPECT_EQ(land.hand_overs(), before);
}

TEST(Borders, AVehicleTakesItsRidersAcross) {
  Borderland land(1);
  Player &driver = land.join(0, {8, 8}), &rider = land.join(1, {-8, 8});
  const Handle vehicle = land.spawn(cart, land.at(8, 0, 8));
  land.run([&](Scene& scene) {
    scene.attach(driver.handle, vehicle, {}, true);
    scene.attach(rider.handle, vehicle, {0, 1024, 0});
  });
  driver.input = {.forward = 127, .look = east};
  const std::uint64_t before = land.hand_overs();
  for (int tick = 0; tick < 400; ++tick) {
    land.tick();
    const auto running = [&](std::size_t server) { return land.sites[server]->world->status().avatars; };
    ASSERT_TRUE(running(0) != 1 && running(1) != 1) << "they have been parted";
  }
  EXPECT_GE(land.hand_overs() - before, 3 * 3);
  driver.input = {};
  land.ticks(60);
  EXPECT_GT(land.info(vehicle).feet.x, 100 * units_per_metre);
  EXPECT_EQ(land.info(vehicle).riders.size(), 2);
  EXPECT_EQ(rider.client.body()->feet.x, land.info(vehicle).feet.x);
}

TEST(Borders, OfTwoServersThatMineOneVoxelAndLootOneChestAtOnceOneWins) {
  Settings settings = Arena::flat();
  settings.free_building = false;
  for (int offset = -2; offset <= 2; ++offset) {
    Borderland land(1, {{ServerRole::all, ServerRole::all}, true}, settings);
    const std::array players{&land.join(0, {3, 8}), &land.join(1, {-4, 8})};
    ASSERT_EQ(land.world().status().avatars, 1);
    const VoxelPos rock = voxel_of(land.at(0, 0, 7)), chest = voxel_of(land.at(0, 0, 10));
    land.run([&](Scene& scene) {
      scene.set_voxel(rock, materials::planks);
      scene.set_voxel(chest, *scene.materials().find(chest_name));
      scene.move({}, chest, {"gem"});
    });
    land.ticks(10);
    for (Player* player : {players[offset < 0 ? 0 : 1], players[offset < 0 ? 1 : 0]}) {
      must(player->client.edit(rock, materials::air));
      must(player->client.use_items({.verb = ItemVerb::withdraw, .container = chest, .items = {{"gem"}}}));
      land.ticks(std::abs(offset));
    }
    land.ticks(40);
    for (const char* kind : {"planks", "gem"})
      EXPECT_EQ(land.held("player0", kind) + land.held("player1", kind), 1) << kind;
    EXPECT_EQ(count_saved<client::ItemsAnswered>(*players[0]) + count_saved<client::ItemsAnswered>(*players[1]), 1);
    land.expect_clean_audit();
  }
}

TEST(Borders, PlayersHitEachOtherAtOnceChatAndCannotClaimTheSameLand) {
  Borderland land(1);
  Player &left = land.join(0, {-8, 8}), &right = land.join(1, {8, 8});
  must(left.client.say("hello"));
  must(left.client.act("claim", {"0"}, {}, land.now()));
  must(right.client.act("claim", {"5"}, {}, land.now()));
  land.ticks(40);
  EXPECT_EQ(count_saved<client::ActAnswered>(left) + count_saved<client::ActAnswered>(right), 1);
  EXPECT_EQ(right.all<client::ChatLine>().size(), 1);

  must(left.client.act("hit", {}, east, land.now()));
  must(right.client.act("hit", {}, west, land.now()));
  land.run([](Scene& scene) { scene.set_fact("town", "ours"); });
  land.ticks(40);
  for (const Player* player : {&left, &right}) {
    EXPECT_THAT(player->client.fields_of(player->client.welcome()->entity), ::testing::ElementsAre(99));
    EXPECT_EQ(player->client.facts().at("town"), "ours");
  }
}

TEST(Borders, AnyServerFindsTellsKicksAndReplacesAnyPlayer) {
  Borderland land(1, {{ServerRole::sim, ServerRole::all, ServerRole::edge}, true});
  Player& player = land.join(2, {1000, 8});
  EXPECT_EQ(land.avatar_of(player)["position"], to_string(voxel_of(player.client.body()->feet)));
  land.admin({"POST", "/admin/player/tell", {{"name", player.name}, {"text", "psst"}}});
  for (int again = 0; again < 2; ++again)
    land.admin({"POST", "/admin/items/transfer", {{"to", player.name}, {"kind", "gem"}, {"key", "order"}}});
  player.input = {.forward = 127};
  land.ticks(40);
  player.input = {};
  land.ticks(20);
  EXPECT_EQ(player.all<client::ChatLine>().at(0).text, "psst");
  EXPECT_EQ(player.client.belongings().inventory().back(), (Item{"gem", 1}));

  Player& twin = land.players.emplace_back(player.name, SpawnOffset{}, false, 1);
  const Position left_at = player.client.body()->feet;
  land.sites[1]->connect(twin);
  land.ticks(40);
  EXPECT_EQ(player.all<client::Dismissed>().size(), 1);
  EXPECT_EQ(twin.client.body()->feet, left_at);
  EXPECT_EQ(land.running_avatars(), 1);

  land.admin({"POST", "/admin/player/kick", {{"name", twin.name}}});
  land.ticks(20);
  EXPECT_EQ(twin.all<client::Dismissed>().size(), 1);
  EXPECT_EQ(land.running_avatars(), 0);
}

TEST(Regions, FollowTheLoadAndTheServersAndEmptyLandHasNoOwner) {
  Borderland land(1, {{ServerRole::all, ServerRole::all, ServerRole::all}, false});
  for (int i = 0; i < 36; ++i)
    land.sites[0]->connect(land.players.emplace_back("p" + std::to_string(i),
                                                     SpawnOffset{16 + 32 * (i % 6), 16 + 32 * (i / 6)}, false, i));
  land.ticks(80);
  const auto servers = [&] { return land.admin({"GET", "/admin/cluster"})["servers"]; };
  for (const auto& server : servers()) EXPECT_NEAR(server["players"].get<double>(), 12, 6);

  land.admin({"POST", "/admin/cluster/drain", {{"server", servers()[1]["id"].dump()}}});
  land.ticks(40);
  EXPECT_EQ(servers()[1]["regions"].size(), 0);
  EXPECT_FALSE(land.sites[1]->world->takes_clients());
  EXPECT_EQ(land.running_avatars(), 36);

  // A rolling restart of all but their edge.
  for (const std::size_t server : {1, 2}) {
    land.stop(server);
    land.start(server);
    land.ticks(40);
  }
  for (const Player& player : land.players) EXPECT_TRUE(player.connection && player.all<client::Entered>().size() == 1);
  EXPECT_EQ(land.running_avatars(), 36);

  land.sites[0]->disconnect_all();
  land.ticks(40 * 20);
  for (const auto& server : servers()) EXPECT_EQ(server["regions"].size(), 0);
  EXPECT_EQ(land.total([](const WorldStatus& status) { return status.locks + status.resident_chunks; }), 0);
}

}  // namespace

}  // namespace worldhold::simulator
