#include "rig.hpp"

namespace worldhold {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

class Edits : public ::testing::Test {
 protected:
  Edits() { rig.join(1); }
  Rig rig;
  const VoxelPos near = rig.spawn + VoxelPos{2, 0, 2};
};

TEST_F(Edits, AreSeenAtOnceAndSavedOnlyAfterTheCommit) {
  rig.committing = false;
  rig.edit(1, near, materials::brick);
  rig.edit(1, near, materials::glass);
  rig.tick(2);
  ASSERT_EQ(rig.frame.changes.size(), 1U);
  EXPECT_EQ(rig.frame.changes[0].after, (ChunkVersion{1, 1}));
  const VoxelIndex index = index_in_chunk(near);
  EXPECT_THAT(rig.frame.edits, ElementsAre(VoxelEdit{index, materials::brick}, VoxelEdit{index, materials::glass}));
  rig.tick(20);
  EXPECT_THAT(rig.refusals(), IsEmpty());
  EXPECT_THAT(rig.records.back().edits,
              ElementsAre(RecordedEdit{index, materials::air, materials::brick, Cause::player, AvatarId{1}},
                          RecordedEdit{index, materials::brick, materials::glass, Cause::player, AvatarId{1}}));
  rig.committing = true;
  rig.tick();
  EXPECT_THAT(rig.refusals(), ElementsAre(Refusal::none, Refusal::none));
}

TEST_F(Edits, AreCheckedForReachMaterialAndRate) {
  rig.edit(1, rig.spawn + VoxelPos{9, 1, 0}, materials::stone);
  rig.edit(1, {world_limit - 1, -world_limit, 0}, materials::stone);
  rig.edit(1, {INT32_MAX, INT32_MIN, 0}, materials::stone);
  rig.edit(1, near, as_generated);
  rig.edit(1, rig.spawn + VoxelPos{8, 1, 0}, materials::stone);
  rig.tick(60);
  EXPECT_THAT(rig.refusals(), ElementsAre(Refusal::out_of_reach, Refusal::out_of_reach, Refusal::outside_world,
                                          Refusal::unknown_material, Refusal::none));
  for (int tick = 0; tick <= 200; ++tick) {
    for (int i = 0; i < 3; ++i) rig.edit(1, near, materials::stone);
    rig.tick();
  }
  rig.tick(3);
  EXPECT_THAT(rig.refusals(), ::testing::Contains(Refusal::none).Times(20 + 100));
}

TEST_F(Edits, WaitInEachActorsOrderUntilTheirDeadline) {
  rig.join(2);
  rig.edit(1, near, materials::stone);
  rig.tick(3);
  rig.outcomes.clear();
  rig.loading = false;
  rig.edit(1, rig.spawn + VoxelPos{-2, 0, -2}, materials::brick);
  rig.edit(1, near, materials::glass);
  rig.edit(2, near, materials::wood);
  rig.tick(90);
  ASSERT_EQ(rig.outcomes.size(), 1U);
  EXPECT_EQ(rig.outcomes[0].session, SessionId{2});
  rig.tick(20);
  EXPECT_THAT(rig.refusals(), ElementsAre(Refusal::none, Refusal::timed_out, Refusal::none));
  EXPECT_EQ(rig.stored_voxels.at(near), materials::glass);
}

TEST_F(Edits, AreRefusedWhileStorageFailsOrHangs) {
  rig.inbox.progress.refusing = Refusal::disk_full;
  rig.edit(1, near, materials::stone);
  rig.tick();
  rig.inbox.progress.refusing = Refusal::none;
  rig.committing = false;
  rig.edit(1, near, materials::stone);
  rig.tick(220);
  rig.edit(1, near, materials::stone);
  rig.tick();
  rig.committing = true;
  rig.edit(1, near, materials::stone);
  rig.tick(4);
  EXPECT_THAT(rig.refusals(), ElementsAre(Refusal::disk_full, Refusal::storage_behind, Refusal::none, Refusal::none));
}

TEST_F(Edits, NeverTouchADamagedChunk) {
  rig.damaged.insert(chunk_of(near));
  rig.edit(1, near, materials::stone);
  rig.tick(3);
  EXPECT_THAT(rig.refusals(), ElementsAre(Refusal::damaged_chunk));
}

TEST_F(Edits, KeepTheirChunkInMemoryUntilTheStoreHasThem) {
  rig.storing = false;
  rig.edit(1, near, materials::brick);
  rig.commands.leaves.push_back(SessionId{1});
  rig.tick(20 * 30);
  EXPECT_EQ(rig.simulation.stats().resident_chunks, 1U);
  rig.storing = true;
  rig.tick(20 * 3);
  EXPECT_EQ(rig.simulation.stats().resident_chunks, 0U);
}

TEST_F(Edits, WaitForAPublicationAndThenLieOnTopOfIt) {
  rig.storing = false;
  const std::vector<Material> names{{"#123456"}, {"stone"}};
  const ChunkBox box{chunk_of(near), chunk_of(near)};
  EXPECT_THAT(
      testing::must(rig.simulation.publish(5, Cause::fill, {origin_of(box.min), origin_of(box.max)}, names)).ids,
      ElementsAre(materials::builtin_count, materials::stone));
  rig.edit(1, near, materials::air);
  rig.tick();
  EXPECT_THAT(rig.frame.new_materials, ElementsAre(names[0]));
  rig.tick(10);
  EXPECT_THAT(rig.refusals(), IsEmpty());
  rig.stored_voxels[near] = materials::stone;
  rig.storing = true;
  rig.tick();
  EXPECT_THAT(rig.frame.replaced, ElementsAre(box));
  rig.tick(3);
  EXPECT_THAT(rig.refusals(), ElementsAre(Refusal::none));
  EXPECT_EQ(rig.records.back().edits.at(0).before, materials::stone);
}

TEST_F(Edits, APublicationWithTooManyMaterialsAddsNone) {
  std::vector<Material> names(as_generated - materials::builtin_count + 1);
  for (std::size_t i = 0; i < names.size(); ++i) names[i].name = std::to_string(i);
  EXPECT_EQ(rig.simulation.publish(1, Cause::import, {}, names).error().code, Errc::too_large);
  EXPECT_EQ(rig.simulation.materials().size(), materials::builtin_count);
  names.pop_back();
  EXPECT_TRUE(rig.simulation.publish(1, Cause::import, {}, names));
}

TEST(Trust, NoEditGoesThroughAWall) {
  Rig rig;
  const VoxelPos behind = rig.spawn + VoxelPos{4, 1, 0}, window = rig.spawn + VoxelPos{2, 1, 0};
  VoxelBox{window - VoxelPos{0, 1, 3}, window + VoxelPos{0, 3, 3}}.for_each(
      [&](VoxelPos pos) { rig.stored_voxels[pos] = materials::glass; });
  rig.join(1);
  for (const VoxelPos pos : {behind, rig.spawn - VoxelPos{0, 3, 0}, window, behind})
    rig.edit(1, pos, pos == window ? materials::air : materials::brick);
  rig.tick(5);
  EXPECT_THAT(rig.refusals(), ElementsAre(Refusal::out_of_sight, Refusal::out_of_sight, Refusal::none, Refusal::none));
}

TEST(Trust, AskingToFlyWhereNobodyMayGainsNoHeight) {
  Rig rig;
  rig.join(1);
  for (int tick = 0; tick < 100; ++tick) {
    for (int flood = 0; flood < 50; ++flood) rig.steer(1, {.buttons = 0xff});
    rig.steer(1, {.buttons = buttons::fly | buttons::jump});
    rig.tick();
    ASSERT_LT(rig.state(1).body.feet.y, (rig.spawn.y + 2) * units_per_metre);
  }
}

}  // namespace
}  // namespace worldhold
