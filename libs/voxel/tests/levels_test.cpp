#include "worldhold/voxel/levels.hpp"

#include <gtest/gtest.h>

namespace worldhold {
namespace {

TEST(Levels, ATowerKeepsItsMaterialEvenAtANodesSideAndASingleBlockVanishes) {
  const MaterialTable table;
  DenseChunk voxels, coarse;
  voxels.fill(as_generated);
  VoxelBox{{}, {18, 31, 18}}.for_each([&](VoxelPos pos) { voxels[index_in_chunk(pos)] = materials::brick; });
  voxels[index_in_chunk({30, 30, 30})] = materials::glass;
  for (int level = 1; level <= 4; ++level, voxels = coarse) {
    coarse.fill(as_generated);
    coarsen(voxels, 0, table, coarse);
    blur_hidden(coarse, table);
    EXPECT_EQ(coarse[0], materials::brick);
    for (const MaterialId cell : coarse) ASSERT_TRUE(cell == materials::brick || cell == as_generated) << level;
  }
}

}  // namespace
}  // namespace worldhold
