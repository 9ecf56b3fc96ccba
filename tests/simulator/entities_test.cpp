#include <set>
#include "arena.hpp"

namespace worldhold::simulator {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::IsNan;
using ::testing::SizeIs;

TEST(Entities, FieldsReachWhomTheirScopeNames) {
  Arena arena;
  Player& owner = arena.add_player({});
  Player& other = arena.add_player({3, 0});
  arena.ticks(20);
  const Handle made = arena.spawn(tank, arena.at(5, 0, 5), owner.handle);
  arena.run([&](Scene& scene) {
    scene.set_field(made, 0, 1);
    scene.set_field(made, 1, 12.7);
    scene.set_field(made, 2, 777);
    scene.set_field(owner.handle, 0, 40);
  });
  arena.ticks(20);
  const EntityId id = seen_by(other, tank).at(0);
  EXPECT_THAT(owner.client.fields_of(id), ElementsAre(1, 12.5));
  EXPECT_THAT(other.client.fields_of(id), ElementsAre(1, IsNan()));
  EXPECT_THAT(other.client.fields_of(owner.client.welcome()->entity), ElementsAre(IsNan()));

  // A later visit is told again, and its own fields were saved.
  arena.disconnect(owner);
  arena.ticks(200);
  arena.connect(owner);
  arena.ticks(30);
  EXPECT_THAT(owner.client.fields_of(id), ElementsAre(1, 12.5));
  EXPECT_THAT(owner.client.fields_of(owner.client.welcome()->entity), ElementsAre(40));
}

std::uint64_t bytes_in_five_seconds(Arena& arena, Player& player) {
  player.down.bytes_sent = 0;
  arena.ticks(100);
  return player.down.bytes_sent;
}

TEST(Entities, WhatDoesNotChangeAndWhatIsHiddenCostNothing) {
  Arena arena;
  Player& viewer = arena.add_player({});
  arena.ticks(200);
  const std::uint64_t alone = bytes_in_five_seconds(arena, viewer);
  arena.run([&](Scene& scene) {
    for (int i = 0; i < 500; ++i) scene.spawn(tank, arena.at(i % 25 * 4 - 50, 0, i / 25 % 20 * 4 - 40));
  });
  arena.ticks(100);
  EXPECT_THAT(seen_by(viewer), SizeIs(500));
  EXPECT_EQ(bytes_in_five_seconds(arena, viewer), alone);

  arena.run([&](Scene& scene) {
    const Handle spy = scene.spawn(tank, arena.at(-5, 0, 1));
    scene.attach(scene.spawn(turret, {}), spy, {});
    scene.set_velocity(spy, {2, 0, 0});
    scene.hide(spy, viewer.handle);
  });
  EXPECT_EQ(bytes_in_five_seconds(arena, viewer), alone);
  EXPECT_THAT(seen_by(viewer), SizeIs(500));
}

TEST(Entities, AHiddenPlayerVanishesAtOnceForThatViewerAlone) {
  Arena arena;
  Player &ghost = arena.add_player({}), &viewer = arena.add_player({3, 0}), &other = arena.add_player({6, 0});
  arena.ticks(30);
  const EntityId id = ghost.client.welcome()->entity;
  arena.run([&](Scene& scene) { scene.hide(ghost.handle, viewer.handle); });
  arena.ticks(2);
  EXPECT_EQ(viewer.client.entities().find(id), nullptr);
  ghost.input.forward = 127;
  for (int tick = 0; tick < 40; ++tick) {
    arena.tick();
    ASSERT_EQ(viewer.client.entities().find(id), nullptr);
    ASSERT_NE(other.client.entities().find(id), nullptr);
  }
  arena.run([&](Scene& scene) { scene.hide(ghost.handle, viewer.handle, false); });
  arena.ticks(3);
  EXPECT_NE(viewer.client.entities().find(id), nullptr);
}

TEST(Entities, AVeilFollowsItsPlayerAndNotItsId) {
  Arena arena;
  Player& barred = arena.add_player({});
  arena.ticks(20);
  const EntityId id = barred.client.welcome()->entity;
  arena.run([&](Scene& scene) { scene.hide(scene.spawn(tank, arena.at(5, 0, 0)), barred.handle); });
  arena.ticks(2);
  arena.disconnect(barred);
  arena.ticks(62 * 20);
  Player& heir = arena.add_player({});
  arena.ticks(20);
  arena.connect(barred);
  arena.ticks(40);
  ASSERT_EQ(heir.client.welcome()->entity, id);
  EXPECT_THAT(seen_by(heir, tank), SizeIs(1));
  EXPECT_THAT(seen_by(barred, tank), IsEmpty());
}

TEST(Entities, EachTypeHasItsRangeAndTheImportantOutlastTheLimit) {
  Settings settings = Arena::flat();
  settings.visible_max = 50;
  Arena arena(1, settings);
  Player& viewer = arena.add_player({});
  for (const double metres : {5.0, 20.0}) arena.spawn(pebble, arena.at(metres, 0, 0));
  for (const double metres : {100.0, 400.0}) arena.spawn(tank, arena.at(metres, 0, 0));
  for (const double metres : {200.0, 1900.0, 2200.0}) arena.spawn(airship, arena.at(0, 100, metres));
  arena.ticks(60);
  EXPECT_THAT(seen_by(viewer, pebble), SizeIs(1));
  EXPECT_THAT(seen_by(viewer, tank), SizeIs(1));
  EXPECT_THAT(seen_by(viewer, airship), SizeIs(2));

  arena.run([&](Scene& scene) {
    for (int i = 0; i < 400; ++i) scene.spawn(turret, arena.at(i % 20 * 2 + 40, 0, i / 20 % 20 * 2));
  });
  for (int tick = 0; tick < 200; ++tick) {
    arena.tick();
    ASSERT_LE(seen_by(viewer).size(), 50);
  }
  EXPECT_THAT(seen_by(viewer), SizeIs(50));
  EXPECT_THAT(seen_by(viewer, airship), SizeIs(1));
  EXPECT_THAT(seen_by(viewer, tank), IsEmpty());
}

TEST(Entities, RidersCostNoPositionAndAreDrawnOnTheirVehicles) {
  const auto bytes_with = [](int crew) {
    Arena arena;
    Player& viewer = arena.add_player({});
    const Handle ship = arena.spawn(airship, arena.at(20, 5, 4));
    Handle top = ship;
    arena.run([&](Scene& scene) {
      const Handle deck = scene.spawn(tank, {});
      scene.attach(deck, ship, {0, 2 * units_per_metre, 3 * units_per_metre});
      scene.face(ship, {.yaw = 16384});
      for (int i = 0; i < crew; ++i) scene.attach(top = scene.spawn(turret, {}), deck, {i * 50, units_per_metre, 0});
      scene.set_velocity(ship, {0, 0, 0.5});
    });
    arena.ticks(200);
    const std::uint64_t bytes = bytes_in_five_seconds(arena, viewer);
    arena.run([&](Scene& scene) { scene.set_velocity(ship, {}); });
    arena.ticks(20);
    double best = 1e9;
    for (const EntityId id : seen_by(viewer)) best = std::min(best, error_of(viewer, id, arena.info(top).feet));
    EXPECT_LT(best, 0.3);
    EXPECT_THAT(seen_by(viewer), SizeIs(2 + crew));
    return bytes;
  };
  // Ten crew on foot would take 8 bytes each a tick.
  EXPECT_LT(bytes_with(10), bytes_with(0) + 200);
}

TEST(Entities, EventsFindTheirAudienceAndFactsEveryone) {
  Arena arena;
  Player &near = arena.add_player({}), &middling = arena.add_player({60, 0}), &far = arena.add_player({1000, 0});
  arena.ticks(40);
  arena.run([&](Scene& scene) {
    using Audience = Notice::Audience;
    const VoxelPos here = voxel_of(arena.at(0, 0, 0));
    scene.emit({"all"});
    scene.emit({"cell", "", Audience::watchers, here});
    scene.emit({"radius", "", Audience::radius, here, 10});
    scene.emit({"one", "", Audience::player}, far.handle);
    scene.emit({.name = "passing", .audience = Audience::radius, .at = here, .radius_m = 500, .reliable = false});
    scene.set_fact("town", "red");
  });
  arena.ticks(3);
  const auto names = [](const Player& player) {
    std::set<std::string> heard;
    for (const auto& event : player.all<client::Happened>()) heard.insert(event.name);
    return heard;
  };
  EXPECT_THAT(names(near), ElementsAre("all", "cell", "passing", "radius"));
  EXPECT_THAT(names(middling), ElementsAre("all", "cell", "passing"));
  EXPECT_THAT(names(far), ElementsAre("all", "one"));
  EXPECT_EQ(far.client.facts().at("town"), "red");

  arena.crash();
  arena.connect(near);
  arena.ticks(20);
  EXPECT_EQ(near.client.facts().at("town"), "red");
}

TEST(Entities, ClientsAgreeOnTheServersTime) {
  Arena arena;
  arena.faults.link = {10, 0, 150ms, 30ms};
  Player& player = arena.add_player({});
  arena.ticks(200);
  EXPECT_NEAR(player.client.server_seconds(arena.now()), arena.last_tick() / 20.0, 0.06);
}

TEST(Entities, AShotHitsWhereTheShooterSawItsTargetWithinHalfASecond) {
  const auto hits = [](Duration delay) {
    Arena arena(1, Arena::flat(), R"(define.action("shoot", {}, function()
      local hit = world.aim(100)
      return hit ~= nil and hit.entity ~= nil
    end))");
    arena.faults.link.delay = delay;
    Player& shooter = arena.add_player({});
    arena.ticks(100);
    arena.run([&](Scene& scene) { scene.set_velocity(scene.spawn(walker, arena.at(-8, 0, -10)), {4, 0, 0}); });
    arena.ticks(60);
    const client::EntityView& view = shooter.client.entities();
    const client::DrawnPose seen = view.drawn_at(*view.find(seen_by(shooter).at(0)), arena.now());
    const Position feet = shooter.client.body()->feet;
    const Look aim = look_along({seen.x - static_cast<double>(feet.x) / units_per_metre, -0.5,
                                 seen.z - static_cast<double>(feet.z) / units_per_metre});
    testing::must(shooter.client.act("shoot", {}, aim, arena.now()));
    arena.ticks(40);
    return shooter.all<client::ActAnswered>().at(0).refusal == Refusal::none;
  };
  EXPECT_TRUE(hits(0ms));
  EXPECT_TRUE(hits(150ms));
  EXPECT_FALSE(hits(400ms));
}

/// One random change to a world of vehicles.
void stir(Arena& arena, Scene& scene, std::vector<Handle>& all) {
  Random& random = arena.random;
  const auto somewhere = [&] {
    return arena.at(random.between(-200, 200), random.between(0, 20), random.between(-200, 200));
  };
  std::erase_if(all, [&](Handle each) { return !scene.type_of(each); });
  if (all.size() < 60) return all.push_back(scene.spawn(random.percent(50) ? tank : turret, somewhere()));
  const Handle one = all[random.below(60)], other = all[random.below(60)];
  const Handle player = arena.players[random.below(4)].handle;
  const std::uint32_t choice = random.below(8);
  if (choice == 0) scene.despawn(one, random.below(3));
  if (choice == 1) scene.teleport(one, somewhere());
  if (choice == 2) scene.set_velocity(one, {1.0 * random.between(-20, 20), 0, 1.0 * random.between(-20, 20)});
  if (choice == 3) scene.attach(one, other, {units_per_metre, units_per_metre, 0});
  if (choice == 4) scene.hide(one, player, random.percent(40));
  if (choice == 5 && scene.type_of(one) == tank) scene.set_field(one, 0, random.below(2));
  if (choice == 6 && random.percent(20)) scene.teleport(player, somewhere());
  if (choice == 7 && random.percent(20)) scene.attach(player, one, {});
  // What is undone must leave no trace either.
  if (random.percent(20)) scene.refuse("no");
}

TEST(Entities, NoGhostAndNoMissingEntityRemainsOnceTheFaultsStop) {
  for (const std::uint64_t seed : testing::seeds(4)) {
    SCOPED_TRACE("SIM_SEED=" + std::to_string(seed));
    Settings settings = Arena::flat();
    settings.datagram_bytes = seed % 2 == 0 ? 576 : 1225;
    Arena arena(seed, settings);
    for (int i = 0; i < 4; ++i) arena.add_player({40 * i, 0});
    arena.faults = {{30, 10, 150ms, 150ms, seed % 4 == 0 ? 64'000U : 0}, 0, 10, 10};
    std::vector<Handle> all;
    // Long enough for ids to be used again.
    for (int tick = 0; tick < 1800; ++tick) {
      static_cast<void>(arena.world().run([&](Scene& scene) { stir(arena, scene, all); }));
      if (tick % 400 == 399) {
        arena.disconnect(arena.players[0]);
        arena.connect(arena.players[0]);
      }
      arena.tick();
      for (const Player& player : arena.players) {
        const client::EntityView& view = player.client.entities();
        view.for_each([&](EntityId, const client::Entity& entity) {
          const Attachment* seat = entity.attachment();
          ASSERT_TRUE(seat == nullptr || view.find(seat->parent) != nullptr ||
                      seat->parent == player.client.welcome()->entity);
        });
      }
    }
    arena.run([&](Scene& scene) {
      for (const Handle each : all) {
        if (scene.type_of(each)) scene.set_velocity(each, {});
      }
    });
    arena.faults = {};
    arena.ticks(300);

    for (Player& player : arena.players) {
      arena.run(
          [&](Scene& scene) {
            const Position own = scene.entity(player.handle)->feet;
            for (std::uint32_t number = 0; number < 1000; ++number) {
              const EntityId id{number};
              const Handle truth = scene.seen_as(id);
              const client::Entity* seen = player.client.entities().find(id);
              ASSERT_TRUE(truth != Handle{} || seen == nullptr) << "a ghost: " << number;
              if (truth == Handle{} || truth == player.handle) continue;
              const EntityInfo info = *scene.entity(truth);
              const Position gap = info.feet - own;
              ASSERT_TRUE(seen != nullptr || std::hypot(gap.x, gap.y, gap.z) > 120 * units_per_metre)
                  << "missing: " << number;
              if (seen == nullptr) continue;
              EXPECT_EQ(seen->type(), info.type);
              EXPECT_LT(error_of(player, id, info.feet), 1.0) << number;
              if (info.type == tank) {
                EXPECT_EQ(player.client.fields_of(id).at(0), scene.field(truth, 0));
              }
            }
          },
          player.handle);
    }
  }
}

}  // namespace

}  // namespace worldhold::simulator
