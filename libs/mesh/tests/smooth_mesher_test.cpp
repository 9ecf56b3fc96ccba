#include "worldhold/mesh/smooth_mesher.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <memory>

namespace worldhold {
namespace {

TEST(SmoothMesher, ABallAcrossEightChunksIsRoundAndHasNoCrack) {
  using Point = std::array<int, 3>;
  constexpr double radius = 9.4;
  constexpr int units = SmoothVertex::units_a_cell;
  std::map<std::pair<Point, Point>, int> edges;
  const auto chunk = std::make_unique<BorderedChunk>();
  SmoothMesher mesher;
  ChunkBox{{-1, -1, -1}, {0, 0, 0}}.for_each([&](ChunkPos pos) {
    const VoxelPos origin = origin_of(pos);
    VoxelBox{{-1, -1, -1}, {chunk_side, chunk_side, chunk_side}}.for_each([&](VoxelPos cell) {
      const VoxelPos at = origin + cell;
      const double depth = radius - std::hypot(at.x + 0.5, at.y + 0.5, at.z + 0.5);
      const int density = std::clamp(static_cast<int>(density_inside + depth * 64), 0, density_max);
      chunk->voxels[bordered_index(cell)] =
          smooth_voxel(density < density_inside ? materials::air : materials::stone, density);
    });
    std::vector<SmoothVertex> vertices;
    mesher.mesh(*chunk, false, vertices);
    const auto point = [&](std::size_t index) {
      const auto along = [&](int axis, int start) {
        return vertices[index].position[axis] + (start - SmoothVertex::origin_cells) * units;
      };
      return Point{along(0, origin.x), along(1, origin.y), along(2, origin.z)};
    };
    for (std::size_t i = 0; i < vertices.size(); ++i) {
      const Point from = point(i), to = point(i / 4 * 4 + (i + 1) % 4);
      ASSERT_NEAR(std::hypot(from[0], from[1], from[2]) / units, radius, 0.08);
      ++edges[{from, to}];
      --edges[{to, from}];
    }
  });
  EXPECT_GT(edges.size(), 1000);
  for (const auto& [edge, unmatched] : edges) ASSERT_EQ(unmatched, 0);
}

}  // namespace
}  // namespace worldhold
