#include "arena.hpp"
#include "play.hpp"

namespace worldhold::simulator {
namespace {

using ::testing::HasSubstr;
using Shape = Brush::Shape;
using Mode = Brush::Mode;

Settings smooth_world(std::uint64_t seed) {
  Settings settings = small_world(seed);
  settings.terrain.kind = TerrainKind::smooth;
  return settings;
}

Brush brush_by(const Player& player, VoxelPos offset, Shape shape, Mode mode, double radius,
               MaterialId material = materials::stone) {
  const VoxelPos at = voxel_of(player.client.body()->feet) + offset;
  return brush_at(shape, mode, {at.x + 0.3, at.y + 0.6, at.z + 0.1}, radius, material);
}

Refusal answer_to(Simulator& sim, Player& player, const Brush& brush) {
  must(player.client.sculpt(brush));
  sim.ticks(20);
  return player.all<client::ActAnswered>().back().refusal.value();
}

std::string complaint_about(Player& player, const Brush& brush) {
  return testing::message_of(player.client.sculpt(brush));
}

TEST(Brushes, GiveEveryClientTheServersBitsThroughFaultsAndCrashes) {
  for (const std::uint64_t seed : testing::seeds(3)) {
    SCOPED_TRACE("replay with SIM_SEED=" + std::to_string(seed));
    Settings settings = smooth_world(seed);
    settings.limits.line_of_sight = false;
    Simulator sim(seed, settings);
    Random& random = sim.random;
    for (int i = 0; i < 4; ++i) sim.add_player({random.between(-12, 12), random.between(-12, 12)}, i == 0);
    sim.faults = {{10, 3, 80ms, 40ms}, 30, 30, 25};
    for (int tick = 0; tick < 400; ++tick) {
      if (tick == 250) sim.crash();
      for (Player& player : sim.players) {
        player.input = {.buttons = buttons::fly};
        if (!player.connection) sim.connect(player);
        if (player.client.body() == nullptr || !random.percent(15)) continue;
        const VoxelPos offset{random.between(-3, 3), random.between(-2, 1), random.between(-3, 3)};
        if (random.percent(15))
          must(player.client.edit(voxel_of(player.client.body()->feet) + offset, materials::brick));
        must(player.client.sculpt(brush_by(player, offset, static_cast<Shape>(random.below(3)),
                                           static_cast<Mode>(random.below(3)), random.between(5, 40) / 10.0,
                                           random.percent(50) ? materials::sand : materials::stone)));
      }
      sim.tick();
    }
    sim.faults = {};
    sim.add_player({});
    sim.ticks(200);
    std::size_t made = 0;
    for (Player& player : sim.players) {
      expect_same_land(sim, player);
      for (const auto& answer : player.all<client::ActAnswered>()) made += answer.refusal == Refusal::none ? 1 : 0;
    }
    EXPECT_GT(made, 60);
  }
}

TEST(Brushes, ObeyTheirRangesReachClaimsAndRate) {
  Settings settings = smooth_world(1);
  settings.limits.line_of_sight = false;
  Arena arena(1, settings);
  Player &ann = arena.add_player({}), &bob = arena.add_player({0, 30});
  ann.input = {.buttons = buttons::fly};
  arena.ticks(40);
  const auto dig = [&](VoxelPos offset, double radius) {
    return brush_by(ann, offset, Shape::sphere, Mode::dig, radius);
  };
  EXPECT_THAT(complaint_about(ann, dig({2, 0, 0}, 0.4)), HasSubstr("radius"));
  EXPECT_EQ(answer_to(arena, ann, dig({2, 0, 0}, 4.1)), Refusal::bad_brush_radius);
  EXPECT_THAT(complaint_about(ann, brush_by(ann, {2, 0, 0}, Shape{3}, Mode::dig, 1)), HasSubstr("shape"));
  EXPECT_THAT(complaint_about(ann, brush_by(ann, {2, 0, 0}, Shape::box, Mode::add, 1, materials::water)),
              HasSubstr("material"));
  EXPECT_EQ(answer_to(arena, ann, dig({20, 0, 0}, 4)), Refusal::out_of_reach);

  const VoxelPos feet = voxel_of(ann.client.body()->feet);
  arena.run([&](Scene& scene) {
    scene.claim({.box = {feet + VoxelPos{6, -9, -9}, feet + VoxelPos{30, 9, 9}}, .owner = bob.handle});
  });
  EXPECT_EQ(answer_to(arena, ann, dig({3, 0, 0}, 3)), Refusal::claimed);
  EXPECT_EQ(answer_to(arena, ann, dig({-3, 0, 0}, 3)), Refusal::none);

  for (std::uint32_t i = 0; i < settings.limits.edit_burst; ++i) must(ann.client.sculpt(dig({-3, 0, 0}, 1)));
  answer_to(arena, ann, dig({-3, 0, 0}, 1));
  EXPECT_THAT(ann.all<client::ActAnswered>(),
              ::testing::Contains(::testing::Field(&client::ActAnswered::refusal, Refusal::too_fast)));

  Arena blocky;
  Player& cat = blocky.add_player({});
  blocky.ticks(40);
  EXPECT_THAT(complaint_about(cat, brush_by(cat, {1, 0, 0}, Shape::sphere, Mode::dig, 1)), HasSubstr("smooth world"));
}

TEST(Brushes, OfTheRulesDigUnderAPlayerAndARollbackPutsEveryDensityBack) {
  Arena arena(1, smooth_world(1), R"(
    define.action("pit", {}, function(player) world.brush("sphere", entity.position(player), 5, "dig") end))");
  Player& ann = arena.add_player({});
  arena.ticks(40);
  const Position start = ann.client.body()->feet;
  const ChunkPos under = chunk_of(voxel_of(start) - VoxelPos{0, 2, 0});
  const DenseChunk before = chunk_on_server(arena.world(), under);
  must(ann.client.act("pit", {}, {}, arena.now()));
  arena.ticks(60);
  EXPECT_NEAR(static_cast<double>(start.y - ann.client.body()->feet.y) / units_per_metre, 5, 0.3);
  EXPECT_TRUE(ann.client.body()->on_ground);

  must(LocalLink(arena.world()).call({"POST", "/admin/rollbacks", {{"player", ann.name}, {"apply", "true"}}}));
  arena.ticks(100);
  EXPECT_TRUE(chunk_on_server(arena.world(), under) == before);
  expect_same_land(arena, ann);
  EXPECT_NEAR(static_cast<double>(start.y - ann.client.body()->feet.y) / units_per_metre, 0, 0.3);
}

TEST(SmoothGround, CarriesWalkersWithoutStepsOrCorrections) {
  Simulator sim(2, smooth_world(2));
  Player& ann = sim.add_player({});
  sim.faults.link = {0, 0, 60ms, 0ms};
  sim.ticks(60);
  const Position start = ann.client.body()->feet;
  const std::uint32_t corrections = ann.client.corrections();
  ann.input = {.forward = 127};
  std::set<std::int64_t> heights;
  for (int tick = 0; tick < 100; ++tick) {
    const std::int64_t y = ann.client.body()->feet.y;
    sim.tick();
    EXPECT_LT(std::abs(ann.client.body()->feet.y - y), units_per_metre / 3);
    heights.insert(y);
  }
  EXPECT_GT(start.z - ann.client.body()->feet.z, 15 * units_per_metre);
  EXPECT_GT(heights.size(), 20);
  EXPECT_EQ(ann.client.corrections(), corrections);
}

}  // namespace
}  // namespace worldhold::simulator
