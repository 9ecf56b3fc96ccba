#include "entity_ids.hpp"
#include "rig.hpp"

namespace worldhold {
namespace {

using ::testing::HasSubstr;

constexpr Input run_ahead{.forward = 127};

class FlatLand final : public CollisionSource {
 public:
  explicit FlatLand(const Rig& rig) : rig_(rig) {}
  const CollisionChunk* collision(ChunkPos pos) override {
    auto& chunk = layers_[pos.y];
    if (!chunk) {
      const auto voxels = std::make_unique<DenseChunk>();
      rig_.generator.generate(pos, *voxels);
      chunk.emplace(*voxels, rig_.table);
    }
    return &*chunk;
  }

 private:
  const Rig& rig_;
  std::map<int, std::optional<CollisionChunk>> layers_;
};

TEST(Movement, IsWhatAClientPredictsHoweverInputsAndChunksArrive) {
  for (const std::uint64_t seed : testing::seeds(5)) {
    SCOPED_TRACE(seed);
    Random random(seed);
    Rig rig;
    rig.join(1);
    FlatLand land(rig);
    std::vector<Body> predicted{rig.state(1).body};
    int late = 0;
    for (int tick = 0; tick < 600; ++tick) {
      rig.loading = tick % 5 == 0;
      for (++late; late > 0 && (late > 5 || random.percent(70)); --late) {
        const Input input{127,
                          0,
                          static_cast<std::uint8_t>(random.percent(10) ? buttons::jump : 0),
                          {static_cast<std::uint16_t>(tick * 20)}};
        predicted.push_back(predicted.back());
        ASSERT_TRUE(Mover({}).step(predicted.back(), input, land));
        rig.steer(1, input);
      }
      rig.tick();
      ASSERT_EQ(rig.state(1).body, predicted[rig.state(1).input_sequence]);
    }
    EXPECT_GT(rig.state(1).input_sequence, 590U);
  }
}

TEST(Movement, SendingFasterGainsNoSpeed) {
  Rig rig;
  rig.join(1);
  rig.join(2);
  for (int tick = 0; tick < 400; ++tick) {
    rig.steer(1, run_ahead);
    for (int i = 0; i < 5; ++i) rig.steer(2, run_ahead);
    rig.tick();
  }
  const std::int64_t honest = -rig.state(1).body.feet.z;
  EXPECT_GT(honest, 100 * units_per_metre);
  EXPECT_LT(-rig.state(2).body.feet.z, honest + 4 * units_per_metre);
}

TEST(Movement, AnInputWaitsForItsChunk) {
  Rig rig;
  rig.join(1);
  rig.loading = false;
  for (int tick = 0; tick < 200; ++tick) {
    rig.steer(1, run_ahead);
    rig.tick();
  }
  const EntityState held = rig.state(1);
  EXPECT_LT(held.input_sequence, 150U);
  rig.loading = true;
  rig.tick(10);
  EXPECT_EQ(rig.state(1).input_sequence, 200U);
  EXPECT_LT(rig.state(1).body.feet.z, held.body.feet.z);
}

TEST(Movement, ASilentAvatarComesDownAndFallsWhenItsGroundGoes) {
  Rig rig;
  rig.join(1);
  rig.join(2);
  const Position ground = rig.state(1).body.feet;
  rig.steer(1, {.buttons = buttons::jump});
  rig.tick(2);
  EXPECT_GT(rig.state(1).body.feet.y, ground.y);
  rig.tick(40);
  EXPECT_EQ(rig.state(1).body.feet, ground);
  rig.edit(2, rig.spawn - VoxelPos{0, 1, 0}, materials::air);
  rig.tick(30);
  EXPECT_EQ(rig.state(1).body.feet.y, ground.y - units_per_metre);
}

TEST(Joining, ANewcomerStartsInTheOpenAndComesBackWhereItLeft) {
  Rig rig;
  const VoxelPos wanted = rig.spawn + VoxelPos{100, 0, -40};
  VoxelBox{wanted + VoxelPos{-8, 5, -8}, wanted + VoxelPos{8, 5, 8}}.for_each(
      [&](VoxelPos roof) { rig.stored_voxels[roof] = materials::brick; });
  rig.join(1, 7, {100, -40});
  EXPECT_EQ(rig.state(1).body.feet, standing_in(wanted + VoxelPos{0, 6, 0}));
  rig.steer(1, {.forward = 127, .look = {123, -45}});
  rig.tick(60);
  const EntityState left = rig.state(1);
  rig.commands.leaves.push_back(SessionId{1});
  rig.tick();
  EXPECT_EQ(rig.frame.removed, std::vector{left.entity});
  rig.join(2, 7, {0, 0});
  EXPECT_EQ(rig.state(2).body.feet, left.body.feet);
  EXPECT_EQ(rig.state(2).look, left.look);
}

TEST(Joining, ASecondSessionTakesOverAndTheFirstIsIgnored) {
  Rig rig;
  rig.join(1, 7, {10, 10});
  const Position feet = rig.state(1).body.feet;
  rig.join(2, 7);
  ASSERT_EQ(rig.ended.size(), 1U);
  EXPECT_EQ(rig.ended[0].session, SessionId{1});
  rig.steer(1, run_ahead);
  rig.edit(1, rig.spawn, materials::stone);
  rig.commands.leaves.push_back(SessionId{1});
  rig.tick(5);
  EXPECT_EQ(rig.frame.avatars.size(), 1U);
  EXPECT_EQ(rig.state(2).body.feet, feet);
  EXPECT_TRUE(rig.outcomes.empty());
}

TEST(Joining, WaitsWhenFullAndIsRefusedTooFarOutOrFenced) {
  Rig rig({.players_max = 1});
  rig.join(1, 0, {1501, 0});
  rig.join(2);
  rig.join(3);
  EXPECT_EQ(rig.simulation.stats().queued, 1);
  rig.inbox.progress.fenced = true;
  rig.tick();
  ASSERT_EQ(rig.ended.size(), 3U);
  EXPECT_THAT(rig.ended[0].reason, HasSubstr("1500 m"));
  EXPECT_THAT(rig.ended[1].reason, HasSubstr("another server"));
  EXPECT_THAT(rig.ended[2].reason, HasSubstr("another server"));
  EXPECT_TRUE(rig.frame.avatars.empty());
}

TEST(Joining, TwentyThousandPlayAndTheNextWaits) {
  Rig rig;
  for (std::uint64_t session = 1; session <= 20'000; ++session)
    rig.commands.joins.push_back({SessionId{session}, {AccountId{session}, "p"}});
  rig.join(20'001);
  EXPECT_EQ(rig.frame.avatars.size(), 20'000);
  EXPECT_EQ(rig.simulation.stats().queued, 1);
}

TEST(EntityIds, RunOutLastForPlayersAndComeBackAfterAMinute) {
  sim::Context context{.tick = 1};
  sim::EntityIds ids(context);
  const auto take_all = [&](std::uint32_t reserve) {
    int taken = 0;
    while (ids.take(reserve)) ++taken;
    return taken;
  };
  EXPECT_EQ(take_all(1000), 1'047'576);
  EXPECT_EQ(take_all(0), 1000);
  ids.release(EntityId{7});
  EXPECT_EQ(take_all(0), 0);
  context.tick += context.ticks_in(61);
  EXPECT_EQ(ids.take(), EntityId{7});
}

TEST(Joining, WaitsWhileTheEdgesAreCrowdedUnlessItTakesOver) {
  Rig rig;
  rig.join(1);
  rig.commands.crowded = true;
  rig.join(2);
  rig.join(3, 1);
  EXPECT_FALSE(rig.entities.contains(2));
  EXPECT_TRUE(rig.entities.contains(3));
  rig.commands.crowded = false;
  rig.tick(10);
  EXPECT_TRUE(rig.entities.contains(2));
}

TEST(Joining, EntityIdsComeBackInOrderAfterAMinute) {
  Rig rig;
  rig.join(1);
  rig.join(2);
  rig.commands.leaves = {SessionId{2}, SessionId{1}};
  rig.tick(20 * 58);
  rig.join(3);
  rig.tick(20);
  rig.join(4);
  rig.join(5);
  EXPECT_EQ(rig.entities[3], EntityId{2});
  EXPECT_EQ(rig.entities[4], rig.entities[2]);
  EXPECT_EQ(rig.entities[5], rig.entities[1]);
}

TEST(Chat, IsShortPlainAndSlow) {
  Rig rig;
  rig.join(1);
  for (const std::string& text :
       {std::string(257, 'a'), std::string("a\nb"), std::string("\xc0\xaf"), std::string("\xed\xa0\x80")}) {
    rig.commands.chat.push_back({SessionId{1}, text});
  }
  for (int i = 0; i < 9; ++i) rig.commands.chat.push_back({SessionId{1}, "héllo 世界 🙂"});
  rig.tick();
  ASSERT_EQ(rig.frame.chat.size(), 5U);
  EXPECT_EQ(rig.frame.chat[0].text, "héllo 世界 🙂");
}

}  // namespace
}  // namespace worldhold
