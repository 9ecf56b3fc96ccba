#include "worldhold/motion/step.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>

#include "worldhold/base/hash_map.hpp"
#include "worldhold/testing/support.hpp"

namespace worldhold {
namespace {

/// Land given by a function of the offset from `origin`.
class Land final : public CollisionSource {
 public:
  explicit Land(std::function<MaterialId(VoxelPos)> shape, VoxelPos origin = {})
      : shape_(std::move(shape)), origin_(origin) {}

  const CollisionChunk* collision(ChunkPos pos) override {
    if (pos == absent) return nullptr;
    std::unique_ptr<CollisionChunk>& chunk = chunks_[pos];
    if (!chunk) {
      DenseChunk voxels;
      for (int i = 0; i < chunk_volume; ++i) voxels[i] = shape_(voxel_at(pos, i) - origin_);
      chunk = std::make_unique<CollisionChunk>(voxels, table_);
    }
    return chunk.get();
  }

  std::optional<ChunkPos> absent;

 private:
  std::function<MaterialId(VoxelPos)> shape_;
  VoxelPos origin_;
  MaterialTable table_;
  HashMap<ChunkPos, std::unique_ptr<CollisionChunk>> chunks_;
};

MaterialId stone_if(bool solid) { return solid ? materials::stone : materials::air; }
MaterialId plain(VoxelPos p) { return stone_if(p.y < 0); }
double metres(std::int64_t units) { return static_cast<double>(units) / units_per_metre; }

Body after(int ticks, Input input, Land& land, VoxelPos start = {}, MotionRules rules = {}) {
  Body body{.feet = standing_in(start), .on_ground = true};
  const Mover mover(rules);
  for (int i = 0; i < ticks; ++i) EXPECT_TRUE(mover.step(body, input, land));
  return body;
}

constexpr Input run{.forward = 127};

TEST(Motion, NoInputRunsFasterThanAStraightRun) {
  Land land(plain);
  EXPECT_NEAR(metres(after(20, run, land).velocity.z) * 20, -5.6, 0.03);
  Random random(1);
  for (int i = 0; i < 300; ++i) {
    const Input input{.forward = static_cast<std::int8_t>(random.next()),
                      .right = static_cast<std::int8_t>(random.next()),
                      .buttons = buttons::fly,
                      .look = {.yaw = static_cast<std::uint16_t>(random.next())}};
    const Velocity velocity = after(20, input, land).velocity;
    EXPECT_LE(std::hypot(metres(velocity.x), metres(velocity.z)) * 20, 5.6);
  }
}

TEST(Motion, YawTurnsLeftAndRightIsToTheRight) {
  Land land(plain);
  EXPECT_LT(after(20, {.forward = 127, .look = {.yaw = 16384}}, land).feet.x, -4 * units_per_metre);
  EXPECT_GT(after(20, {.right = 127}, land).feet.x, 4 * units_per_metre);
}

TEST(Motion, ClimbsOneVoxelButNotTwo) {
  Land stair([](VoxelPos p) { return stone_if(p.y < (p.z < -2 ? 1 : 0)); });
  EXPECT_EQ(after(30, run, stair).feet.y, units_per_metre);
  Land wall([](VoxelPos p) { return stone_if(p.y < (p.z < -2 ? 2 : 0)); });
  const Body stopped = after(30, {.forward = 127, .buttons = buttons::jump}, wall);
  EXPECT_EQ(stopped.feet.z, -2 * units_per_metre + body_half_width);
}

TEST(Motion, AJumpClearsAVoxelAtEveryTickRate) {
  Land land(plain);
  for (const std::uint8_t rate : {10, 20, 60}) {
    const Mover mover({.ticks_per_second = rate});
    Body body{.feet = standing_in({}), .on_ground = true};
    std::int64_t highest = 0;
    for (int i = 0; i < rate; ++i) {
      ASSERT_TRUE(mover.step(body, {.buttons = static_cast<std::uint8_t>(i == 0 ? buttons::jump : 0)}, land));
      highest = std::max(highest, body.feet.y);
    }
    EXPECT_NEAR(metres(highest), 1.3, 0.15) << int{rate};
    EXPECT_TRUE(body.on_ground);
  }
}

TEST(Motion, TheLongestFallDoesNotPassThroughAThinFloor) {
  Land land([](VoxelPos p) { return stone_if(p.y == -1); });
  EXPECT_EQ(after(200, {}, land, {0, 150, 0}).feet.y, 0);
}

TEST(Motion, FliesOnlyWhereTheRulesAllowIt) {
  Land land(plain);
  const Input up{.buttons = buttons::fly | buttons::jump};
  EXPECT_GT(after(40, up, land, {}, {.flight = true}).feet.y, 10 * units_per_metre);
  EXPECT_LT(after(40, up, land).feet.y, 2 * units_per_metre);
}

TEST(Motion, FloatsAndSwimsAshore) {
  Land lake([](VoxelPos p) {
    return p.y >= 0 ? materials::air : p.z < -6 || p.y < -9 ? materials::sand : materials::water;
  });
  EXPECT_NEAR(metres(after(200, {}, lake, {0, -8, 0}).feet.y), -0.9, 0.5);
  const Body ashore = after(100, run, lake, {0, -1, 0});
  EXPECT_EQ(ashore.feet.y, 0);
  EXPECT_LT(ashore.feet.z, -8 * units_per_metre);
}

TEST(Motion, ABuriedBodyRises) {
  Land land(plain);
  EXPECT_EQ(after(10, {}, land, {0, -5, 0}).feet, standing_in({}));
}

TEST(Motion, AMissingChunkLeavesTheBodyAsItWas) {
  Land land(plain);
  land.absent = ChunkPos{0, -1, 0};
  Body body{.feet = standing_in({4, 0, 4})};
  const Body before = body;
  EXPECT_FALSE(Mover({}).step(body, run, land));
  EXPECT_EQ(body, before);
}

TEST(Motion, TheWorldEndsInAWall) {
  Land land(plain);
  const Body body = after(40, run, land, {0, 0, 2 - world_limit});
  EXPECT_EQ(body.feet.z, -std::int64_t{world_limit} * units_per_metre + body_half_width);
}

TEST(Motion, NeverEntersASolidAndIsTheSameAtTheFarEdge) {
  const auto rubble = [](VoxelPos p) { return stone_if(p.y < 0 || (p.y < 4 && mix_bits(hash_bits(p)) % 9 == 0)); };
  constexpr VoxelPos far{world_limit - 1000, -30'000'000, 1000 - world_limit};
  Land here(rubble);
  Land there(rubble, far);
  const Mover mover({});
  for (const std::uint64_t seed : testing::seeds(5)) {
    Random random(seed);
    Body near_body{.feet = standing_in({0, 6, 0})};
    Body far_body{.feet = standing_in(far + VoxelPos{0, 6, 0})};
    Input input = run;
    for (int i = 0; i < 1000; ++i) {
      input.look.yaw += random.between(-4000, 4000);
      input.buttons = random.percent(10) ? buttons::jump : 0;
      ASSERT_TRUE(mover.step(near_body, input, here) && mover.step(far_body, input, there));
      voxels_of(near_body.feet).for_each([&](VoxelPos p) { ASSERT_EQ(rubble(p), materials::air); });
      ASSERT_EQ(near_body.velocity, far_body.velocity);
      ASSERT_EQ(voxel_of(near_body.feet) + far, voxel_of(far_body.feet));
    }
  }
}

}  // namespace
}  // namespace worldhold
