#include "rig.hpp"
#include "transaction.hpp"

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
  EXPECT_THAT(testing::must(rig.simulation.publish(5, Cause::fill, box, names)).ids,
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

TEST(Transaction, ThatParksIsUndoneWhole) {
  sim::Context context{};
  sim::Land land(context);
  sim::Recorder recorder(context);
  sim::Vault vault(context);
  sim::HolderUndo undo;
  const sim::Objects objects{context, land, vault, recorder, undo};
  land.editable({});
  LoadedChunk air{context.outbox.chunks.at(0), false, {}, {}, std::make_unique<Chunk>(materials::air)};
  land.receive(air);
  {
    sim::Transaction transaction(objects, AvatarId{1});
    transaction.set_voxel({1, 1, 1}, materials::stone);
    EXPECT_EQ(transaction.voxel({1, 1, 1}), materials::stone);
    transaction.set_voxel({100, 1, 1}, materials::stone);
    EXPECT_TRUE(transaction.parked());
  }
  EXPECT_TRUE(recorder.empty());
  EXPECT_EQ(land.editable({})->voxels->get(index_in_chunk({1, 1, 1})), materials::air);
  EXPECT_FALSE(land.collision({})->solid.get(index_in_chunk({1, 1, 1})));
}

}  // namespace
}  // namespace worldhold
