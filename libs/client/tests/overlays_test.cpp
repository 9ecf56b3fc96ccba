#include "worldhold/client/overlays.hpp"

#include <gtest/gtest.h>

#include "worldhold/client/world_view.hpp"
#include "worldhold/testing/support.hpp"
#include "worldhold/voxel/codec.hpp"

namespace worldhold::client {
namespace {

using protocol::ChunkData;
using protocol::SectorEdits;
using protocol::SectorListing;

constexpr ChunkPos here{};

Buffer record_with(ChunkVersion version, VoxelEdit edit) {
  DenseChunk voxels;
  voxels.fill(as_generated);
  voxels[edit.index] = edit.material;
  Buffer encoded;
  encode_voxels(voxels, encoded);
  Buffer record;
  encode_record({.version = version, .voxels = encoded}, record);
  return record;
}

SectorListing listing_of(ChunkVersion version) { return {{}, {{0, version}}}; }
SectorEdits edit_on(ChunkVersion before, std::uint32_t run, VoxelEdit edit) {
  return {{}, run, {{0, before.run ^ run, before.count, 1}}, {edit}};
}
std::size_t wants(Overlays& overlays) { return overlays.next_wants({}, 256).size(); }

Overlays holding(ChunkVersion version) {
  Overlays overlays(false);
  overlays.apply(listing_of(version));
  wants(overlays);
  overlays.apply(ChunkData{here, version, record_with(version, {1, materials::brick})});
  return overlays;
}

TEST(Overlays, UntouchedLandIsKnownFromItsListingAlone) {
  Overlays overlays(false);
  EXPECT_FALSE(overlays.known(here));
  overlays.apply(SectorListing{});
  EXPECT_TRUE(overlays.known(here));
  overlays.apply(edit_on({}, 7, {5, materials::glass}));
  EXPECT_EQ(overlays.find(here)->get(5), materials::glass);
  EXPECT_EQ(wants(overlays), 0);
}

TEST(Overlays, EditsThatOvertakeTheirChunkWaitForIt) {
  Overlays overlays(false);
  overlays.apply(listing_of({7, 3}));
  ASSERT_EQ(wants(overlays), 1);
  overlays.apply(edit_on({7, 3}, 8, {2, materials::sand}));
  overlays.apply(edit_on({8, 4}, 8, {2, materials::snow}));
  EXPECT_FALSE(overlays.known(here));
  overlays.apply(ChunkData{here, {8, 4}, record_with({7, 3}, {1, materials::brick}), {{2, materials::sand}}});
  EXPECT_EQ(overlays.find(here)->get(1), materials::brick);
  EXPECT_EQ(overlays.find(here)->get(2), materials::snow);
  EXPECT_EQ(wants(overlays), 0);
}

TEST(Overlays, AGapInTheEditsFetchesTheChunkAgain) {
  Overlays overlays = holding({7, 3});
  overlays.apply(edit_on({7, 5}, 7, {2, materials::sand}));
  EXPECT_EQ(overlays.find(here)->get(2), as_generated);
  EXPECT_EQ(wants(overlays), 1);
}

TEST(Overlays, AfterACrashTheSameCountFromAnotherRunIsNotTrusted) {
  Overlays overlays = holding({7, 3});
  overlays.forget_session();
  overlays.apply(listing_of({7, 3}));
  EXPECT_EQ(wants(overlays), 0);

  overlays.forget_session();
  overlays.apply(listing_of({8, 3}));
  EXPECT_FALSE(overlays.known(here));
  EXPECT_EQ(wants(overlays), 1);

  overlays.forget_session();
  overlays.apply(SectorListing{});
  EXPECT_EQ(overlays.find(here), nullptr);
}

TEST(Overlays, ASavedCopySparesTheFetchOnlyForItsOwnVersion) {
  const Buffer saved = holding({7, 3}).save(here);
  for (const std::uint64_t count : {3, 4}) {
    Overlays overlays(false);
    overlays.restore(here, saved);
    overlays.apply(listing_of({7, count}));
    EXPECT_EQ(wants(overlays), count - 3);
    EXPECT_EQ(overlays.known(here), count == 3);
  }
}

TEST(Overlays, ADamagedChunkStaysUnknownAndIsNotAskedForEachTick) {
  Overlays overlays(false);
  overlays.apply(listing_of({7, 3}));
  wants(overlays);
  overlays.apply(ChunkData{here, {7, 3}, Buffer{1, 2, 3}});
  EXPECT_FALSE(overlays.known(here));
  std::size_t asked = 0;
  for (int tick = 0; tick < 150; ++tick) asked += wants(overlays) * (tick < 50 ? 100 : 1);
  EXPECT_EQ(asked, 1);
}

TEST(WorldView, ARefusedEditIsTakenBack) {
  WorldView world(false);
  testing::must(world.start({.kind = TerrainKind::flat}));
  constexpr VoxelPos ground{3, -1, 3};
  EXPECT_FALSE(world.voxel(ground));
  world.overlays().apply(SectorListing{{0, -1, 0}});
  world.predict({1, ground, materials::air});
  EXPECT_EQ(world.voxel(ground), materials::air);
  EXPECT_FALSE(world.collision(chunk_of(ground))->solid.get(index_in_chunk(ground)));
  world.take_changed();
  world.settle(1);
  EXPECT_EQ(world.voxel(ground), materials::grass);
  EXPECT_EQ(world.take_changed(), std::vector{chunk_of(ground)});
}

}  // namespace
}  // namespace worldhold::client
