#include "arena.hpp"
#include "play.hpp"

namespace worldhold::simulator {
namespace {

void fill(Simulator& sim, const VoxelBox& box, const std::string& material) {
  must(LocalLink(sim.world())
           .call({"POST",
                  "/admin/fill",
                  {{"box", to_string(box.min) + ":" + to_string(box.max)}, {"material", material}}}));
}

TEST(Streaming, ASealedVaultIsNotSentUntilItIsOpened) {
  Settings settings = Arena::flat();
  settings.terrain_view_metres = 256;
  Arena arena(1, settings);
  const VoxelBox vault{{170, -90, 10}, {180, -80, 20}};
  fill(arena, vault, "air");
  fill(arena, {{170, 1, 10}, {180, 5, 20}}, "brick");
  Player& ann = arena.add_player({});
  arena.ticks(200);
  ASSERT_TRUE(ann.client.land_complete());
  EXPECT_EQ(ann.client.world().voxel({170, 1, 10}), materials::brick);
  EXPECT_EQ(ann.client.world().voxel(vault.min), std::nullopt);
  fill(arena, {{175, -80, 15}, {175, 5, 15}}, "air");
  arena.ticks(200);
  EXPECT_EQ(ann.client.world().voxel(vault.min), materials::air);
}

TEST(Streaming, AClientThatAsksForMoreThanItsViewGetsNothingMore) {
  Settings settings = Arena::flat();
  settings.horizon_metres = 2000;
  Arena arena(1, settings);
  fill(arena, {{1024, 0, 0}, {1060, 30, 30}}, "brick");
  fill(arena, {{4096, 0, 0}, {4130, 30, 30}}, "brick");
  Player& ann = arena.add_player({});
  arena.ticks(20);
  client::Horizon& horizon = ann.client.world().horizon();
  horizon.need({root_level, {}}, false);
  arena.ticks(100);
  const NodePos in_view{4, {2, 0, 0}}, too_fine{1, {16, 0, 0}}, too_far{6, {2, 0, 0}};
  for (const NodePos node : {in_view, too_fine, too_far}) horizon.need(node, true);
  arena.ticks(100);
  EXPECT_FALSE(horizon.voxels(in_view).empty());
  EXPECT_TRUE(horizon.voxels(too_fine).empty());
  EXPECT_TRUE(horizon.voxels(too_far).empty());
}

TEST(Streaming, AFlierAt50MetresASecondNeverOutrunsTheGround) {
  Settings settings{.terrain = {.kind = TerrainKind::flat}, .motion = {.flight = true, .flight_metres_per_second = 50}};
  Arena arena(1, settings);
  for (int z = 0; z > -1100; z -= 64) fill(arena, {{-64, -1, z - 63}, {64, -1, z}}, z % 128 == 0 ? "brick" : "planks");
  arena.faults.link = {3, 0, 75ms, 20ms};
  Player& ann = arena.add_player({});
  arena.ticks(100);
  ann.input = {.forward = 127, .buttons = buttons::fly};
  for (int tick = 0; tick < 400; ++tick) {
    arena.tick();
    const VoxelPos feet = voxel_of(ann.client.body()->feet);
    ASSERT_THAT(ann.client.world().voxel({feet.x, -1, feet.z - 64}),
                ::testing::AnyOf(materials::brick, materials::planks))
        << feet.z;
  }
  EXPECT_LT(voxel_of(ann.client.body()->feet).z, -960);
}

TEST(Streaming, TheRangeShrinksOnANarrowLinkAndComesBack) {
  Arena arena(1, {.terrain = {.kind = TerrainKind::flat}});
  for (int i = 0; i < 40; ++i) arena.add_player({i % 7, i / 7});
  const auto range_after = [&](int ticks) {
    for (int tick = 0; tick < ticks; ++tick) {
      for (Player& player : arena.players)
        player.input = {127, 0, 0, {static_cast<std::uint16_t>(arena.random.next())}};
      arena.tick();
    }
    return arena.players[0].client.terrain_range_m();
  };
  EXPECT_EQ(range_after(200), 256);
  arena.faults.link.bits_per_second = 24'000;
  EXPECT_LE(range_after(400), 128);
  arena.faults = {};
  EXPECT_EQ(range_after(800), 256);
}

}  // namespace
}  // namespace worldhold::simulator
