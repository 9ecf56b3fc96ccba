#include <fstream>
#include "arena.hpp"
#include "worldhold/rules/rules.hpp"
#include "worldhold/voxel/raycast.hpp"
#include "worldhold/world/recording.hpp"

namespace worldhold::simulator {
namespace {

using ::testing::HasSubstr;

TEST(Queue, ShowsEachItsPlaceAndLetsThemInInTurn) {
  Settings settings = Arena::flat();
  settings.players_max = 1;
  Arena arena(1, settings);
  Player &first = arena.add_player({}), &second = arena.add_player({}), &third = arena.add_player({});
  // Longer than a silent client is kept.
  arena.ticks(35 * 20);
  EXPECT_EQ(second.all<client::Queued>().back().place, 1);
  EXPECT_EQ(third.all<client::Queued>().back().place, 2);
  arena.disconnect(first);
  arena.ticks(40);
  EXPECT_NE(second.client.body(), nullptr);
  EXPECT_EQ(third.client.body(), nullptr);
  EXPECT_EQ(third.all<client::Queued>().back().place, 1);
}

TEST(Trust, HonestBuildersOnABadLinkAreNeverRefused) {
  for (const std::uint64_t seed : testing::seeds(3)) {
    Simulator world(seed, {.terrain = {.seed = seed}, .terrain_view_metres = 64});
    world.faults.link = {10, 0, 150ms, 30ms};
    // Far apart, since one player's block may rightly get into another's way.
    for (int i = 0; i < 4; ++i) world.add_player({300 * i, 0});
    for (int tick = 0; tick < 1000; ++tick) {
      world.tick();
      for (Player& player : world.players) {
        Random& random = world.random;
        if (tick % 20 == 0)
          player.input = {
              127, 0, static_cast<std::uint8_t>(random.below(2)), {static_cast<std::uint16_t>(random.next())}};
        const Body* body = player.client.body();
        if (body == nullptr || !player.client.land_complete() || tick % 5 != 0) continue;
        const Ray ray{{body->feet.x, body->feet.y + eye_height, body->feet.z},
                      {random.between(-99, 99), random.between(-60, 10), random.between(-99, 99)},
                      7900};
        const auto hit = cast_ray(ray, [&](VoxelPos pos) {
          return player.client.world().materials().traits(player.client.world().voxel(pos).value_or(0)).solid;
        });
        if (hit && hit->distance > 3 * units_per_metre) testing::must(player.client.edit(hit->voxel, materials::air));
      }
    }
    std::size_t edits = 0;
    for (const Player& player : world.players) {
      const auto answers = player.all<client::EditAnswered>();
      edits += answers.size();
      for (const auto& answer : answers)
        ASSERT_EQ(describe(answer.refusal), describe(Refusal::none)) << "SIM_SEED=" << seed;
    }
    EXPECT_GT(edits, 60);
  }
}

TEST(Trust, AClientHasNoOreToSeeUntilItIsLaidBare) {
  Arena arena(1, Arena::flat(), R"(define.material("gold") define.ore("gold", { share = 0.3 }))");
  Player& cheat = arena.add_player({});
  arena.ticks(40);
  const VoxelPos top = voxel_of(arena.at(10, -10, 0));
  const VoxelBox hall{top, top + VoxelPos{9, 0, 9}};
  const auto gold_in_view = [&] {
    arena.ticks(20);
    std::vector<VoxelPos> found;
    const MaterialId gold = cheat.client.world().materials().find("gold").value();
    box_around<0>(top, 20).for_each([&](VoxelPos pos) {
      if (cheat.client.world().voxel(pos) == gold) found.push_back(pos);
    });
    return found;
  };
  EXPECT_TRUE(gold_in_view().empty());
  arena.run([&](Scene& scene) { scene.fill(hall, materials::air); });
  const std::vector<VoxelPos> bare = gold_in_view();
  EXPECT_NEAR(static_cast<double>(bare.size()), 0.3 * 240, 40);
  for (const VoxelPos pos : bare) EXPECT_EQ(distance_squared(hall, pos), 1);

  // Stone that is put in its place, buried and dug out again stays stone, after a restart too.
  arena.run([&](Scene& scene) {
    for (const VoxelPos pos : bare) scene.set_voxel(pos, materials::stone);
    scene.fill(hall, materials::stone);
  });
  arena.crash();
  arena.connect(cheat);
  arena.run([&](Scene& scene) { scene.fill(hall, materials::air); });
  EXPECT_TRUE(gold_in_view().empty());
}

TEST(Game, ATimerFiresOnceWhateverCrashes) {
  for (const std::uint64_t seed : testing::seeds(4)) {
    Arena arena(seed, Arena::flat(), R"(
      define.item("tick")
      define.timer("count", function(data)
        store.set("count", (store.get("count") or 0) + 1)
        items.deliver(data.player, "tick")
        if data.left > 1 then timer.start("count", 0.2, { player = data.player, left = data.left - 1 }) end
      end))");
    const Handle player = arena.add_player({}).handle;
    arena.run([&](Scene& scene) {
      scene.start_timer(0, "count", R"({"left":30,"player":)" + std::to_string(value_of(player)) + "}");
    });
    arena.faults.slow_storage_percent = 70;
    for (int round = 0; round < 8; ++round) {
      arena.ticks(arena.random.between(1, 25));
      arena.crash();
    }
    arena.faults = {};
    arena.ticks(200);
    arena.run([&](Scene& scene) {
      EXPECT_EQ(scene.stored("count"), "30");
      const std::vector<Item> held = scene.items(avatar_of(player));
      if (!scene.stopped()) {
        EXPECT_THAT(held, ::testing::Contains(Item{"tick", 30}));
      }
    });
  }
}

TEST(Game, FillsReachClientsAndTheDiskAsTheyWereMade) {
  Arena arena;
  Player& viewer = arena.add_player({});
  arena.ticks(20);
  const VoxelPos corner = voxel_of(arena.at(-40, 5, -40));
  std::vector<std::pair<VoxelBox, MaterialId>> fills;
  for (int i = 0; i < 30; ++i) {
    const auto somewhere = [&] {
      return corner + VoxelPos{arena.random.between(0, 79), arena.random.between(0, 69), arena.random.between(0, 79)};
    };
    const VoxelPos one = somewhere();
    const std::pair fill{VoxelBox{one, one}.with(somewhere()),
                         static_cast<MaterialId>(arena.random.below(materials::builtin_count))};
    const bool undone = i % 3 == 0;
    EXPECT_EQ(!undone, arena.world()
                           .run([&](Scene& scene) {
                             scene.fill(fill.first, fill.second);
                             if (undone) scene.refuse("no");
                           })
                           .has_value());
    if (!undone) fills.push_back(fill);
    arena.ticks(3);
  }
  const auto check = [&](Player& player) {
    arena.ticks(100);
    for (int i = 0; i < 20'000; ++i) {
      const VoxelPos pos = corner + VoxelPos{i % 80, i / 80 % 70, static_cast<std::int32_t>(arena.random.below(80))};
      MaterialId expected = materials::air;
      for (const auto& [box, material] : fills) expected = box.contains(pos) ? material : expected;
      ASSERT_EQ(player.client.world().voxel(pos), expected) << to_string(pos);
    }
  };
  check(viewer);
  arena.crash();
  check(arena.add_player({}));
}

TEST(Game, HonestClientsSearchMostPathsAndNoneIsCalledALiar) {
  Arena arena;
  arena.faults.link = {5, 0, 50ms, 20ms};
  for (int i = 0; i < 5; ++i) arena.add_player({-20, 4 * i});
  arena.run([&](Scene& scene) {
    scene.fill({voxel_of(arena.at(10, 0, -8)), voxel_of(arena.at(10, 3, 8))}, materials::brick);
  });
  arena.ticks(150);
  std::vector<Handle> walkers;
  for (int i = 0; i < 40; ++i) {
    walkers.push_back(arena.spawn(walker, arena.at(5, 0, i % 7)));
    arena.run([&](Scene& scene) { scene.go_to(walkers.back(), voxel_of(arena.at(15, 0, 0))); });
    arena.tick();
  }
  arena.ticks(300);
  for (const Handle each : walkers) EXPECT_EQ(voxel_of(arena.info(each).feet), voxel_of(arena.at(15, 0, 0)));
  const PathCounts paths = arena.world().status().paths;
  EXPECT_GT(paths.taken_on_trust, 25);
  EXPECT_EQ(paths.taken_on_trust + paths.searched, 40);
  EXPECT_EQ(paths.liars, 0);
}

TEST(Recording, ReplaysToTheSameHashesAndNoticesOtherRules) {
  const testing::TempFolder folder;
  const std::string rules = R"(
    on("edited", function(player, pos)
      local order = {}
      for name in pairs({ ash = 1, birch = 2, cedar = 3, dogwood = 4, elm = 5 }) do order[#order + 1] = name end
      store.set(table.concat(order), math.random(1000))
      entity.move(entity.spawn("walker", pos), { x = math.random(), y = 0, z = 1 })
      items.mint(player, "stone", 1)
    end))";
  {
    Arena arena(7, Arena::flat(), rules, folder / "tape");
    arena.faults = {{10, 5, 50ms, 50ms}, 30};
    for (int i = 0; i < 5; ++i)
      arena.add_player({3 * i, 0}).input = {.forward = 60, .look = {static_cast<std::uint16_t>(9000 * i)}};
    for (int tick = 0; tick < 200; ++tick) {
      Player& player = arena.players[tick % 5];
      if (const Body* body = player.client.body())
        testing::must(player.client.edit(voxel_of(body->feet) + VoxelPos{2, 3, 0}, materials::brick));
      if (tick == 100)
        testing::must(
            body_of(arena.world().admin({"POST", "/admin/fill", {{"box", "0,40,0:9,49,9"}, {"material", "#123456"}}})));
      arena.tick();
    }
    EXPECT_GT(arena.world().status().entities, 50);
  }
  std::vector<Tick> ticks;
  testing::must(
      replay_recording(folder / "tape", rules::load_game, [&](const Replayed& each) { ticks.push_back(each.tick); }));
  EXPECT_EQ(ticks.size(), 200);

  const auto other_rules = [&](Bytes) { return rules::load_game(rules::pack_source({{"main.lua", arena_types}})); };
  EXPECT_THAT(testing::message_of(replay_recording(folder / "tape", other_rules, [](const Replayed&) {})),
              HasSubstr("the world differs"));

  std::filesystem::resize_file(folder / "tape", std::filesystem::file_size(folder / "tape") - 5000);
  ticks.clear();
  testing::must(
      replay_recording(folder / "tape", rules::load_game, [&](const Replayed& each) { ticks.push_back(each.tick); }));
  EXPECT_THAT(ticks.size(), ::testing::AllOf(::testing::Gt(100), ::testing::Lt(200)));
  std::fstream(folder / "tape", std::ios::in | std::ios::out).seekp(6).put(2);
  EXPECT_THAT(testing::message_of(replay_recording(folder / "tape", rules::load_game, {})), HasSubstr("upgrade"));
}

}  // namespace

}  // namespace worldhold::simulator
