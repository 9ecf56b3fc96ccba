#include "worldhold/voxel/census.hpp"

#include <gmock/gmock.h>

namespace worldhold {
namespace {

TEST(Census, CountsKindsWithoutPropertiesAirOrUntouchedVoxels) {
  const std::vector<Material> names{{"air"}, {"stairs[facing=east]"}, {"stairs[facing=west]"}, {"rock"}, {"ice"}};
  DenseChunk voxels;
  voxels.fill(as_generated);
  voxels[0] = materials::air;
  voxels[index_in_chunk({3, 4, 5})] = 1;
  voxels[index_in_chunk({31, 4, 5})] = 2;
  voxels[index_in_chunk({7, 9, 2})] = voxels[index_in_chunk({8, 9, 2})] = 4;
  Census census;
  EXPECT_EQ(census.extent(), VoxelPos{});
  census.add({-1, 0, 0}, voxels);
  census.add({9, 9, 9}, materials::air);
  EXPECT_EQ(census.box(), (VoxelBox{{-29, 4, 2}, {-1, 9, 5}}));

  Census other;
  other.add({0, 0, 0}, 3);
  census.add(other);
  EXPECT_EQ(census.voxels(), chunk_volume + 4);
  EXPECT_EQ(census.extent(), (VoxelPos{61, 32, 32}));
  EXPECT_THAT(census.kinds(names),
              ::testing::ElementsAre(KindCount{"rock", chunk_volume}, KindCount{"ice", 2}, KindCount{"stairs", 2}));
}

}  // namespace
}  // namespace worldhold
