#include "worldhold/voxel/raycast.hpp"

#include <cmath>

#include "worldhold/base/random.hpp"
#include "worldhold/testing/support.hpp"

namespace worldhold {
namespace {

constexpr std::int32_t metre = 1 << ray_unit_bits;

std::vector<RayHit> walked(const Ray& ray) {
  std::vector<RayHit> hits;
  for (RayWalk walk(ray); const auto hit = walk.next();) hits.push_back(*hit);
  return hits;
}

Ray random_ray(std::uint64_t seed) {
  Random random(seed);
  Ray ray{.reach = random.between(0, 40 * metre)};
  for (int axis = 0; axis < 3; ++axis) {
    ray.origin[axis] = random.between(-9 * metre, 9 * metre);
    ray.direction[axis] = random.percent(15) ? 0 : static_cast<std::int32_t>(random.next());
  }
  return ray;
}

TEST(RayCast, FindsTheFaceAndDistanceOfTheGround) {
  const auto ground = [](VoxelPos p) { return p.y < 0; };
  Ray ray{.origin = {metre / 2, 3 * metre, -metre / 2}, .direction = {4, -3, 0}, .reach = 5 * metre};
  EXPECT_EQ(cast_ray(ray, ground), (RayHit{{4, -1, -1}, {0, 1, 0}, 5 * metre}));
  --ray.reach;
  EXPECT_EQ(cast_ray(ray, ground), std::nullopt);
  ray.origin[1] = -1;
  EXPECT_EQ(cast_ray(ray, ground), (RayHit{{0, -1, -1}, {}, 0}));
}

TEST(RayCast, DoesNotSlipThroughAnEdge) {
  const Ray ray{.origin = {metre / 2, metre / 2, 0}, .direction = {1, 1, 0}, .reach = 9 * metre};
  EXPECT_EQ(cast_ray(ray, [](VoxelPos p) { return p.x + p.y == 1; }), (RayHit{{1, 0, 0}, {-1, 0, 0}, 724}));
}

TEST(RayCast, VisitsEveryVoxelThatTheLinePassesThrough) {
  for (const std::uint64_t seed : testing::seeds(200)) {
    const Ray ray = random_ray(seed);
    const std::vector<RayHit> hits = walked(ray);
    const double length = std::hypot(ray.direction[0], ray.direction[1], ray.direction[2]);
    for (std::size_t i = 1; i < hits.size(); ++i) {
      ASSERT_EQ(hits[i].voxel + hits[i].normal, hits[i - 1].voxel);
      if (hits[i].distance - hits[i - 1].distance < 4) continue;
      const double midway = (hits[i].distance + hits[i - 1].distance) / 2.0;
      const auto along = [&](int axis) {
        return static_cast<std::int32_t>(
            std::floor((ray.origin[axis] + ray.direction[axis] / length * midway) / metre));
      };
      ASSERT_EQ(hits[i - 1].voxel, (VoxelPos{along(0), along(1), along(2)})) << "seed " << seed;
    }
    if (length == 0) continue;
    EXPECT_LE(hits.back().distance, ray.reach);
    EXPECT_GT(hits.back().distance, ray.reach - 2 * metre);
  }
}

TEST(RayCast, IsTheSameAtTheEdgeAsAtTheOrigin) {
  constexpr std::int32_t far = world_limit - 64;
  for (const std::uint64_t seed : testing::seeds(200)) {
    Ray ray = random_ray(seed);
    std::vector<RayHit> expected = walked(ray);
    for (RayHit& hit : expected) hit.voxel = hit.voxel + VoxelPos{far, -far, far};
    for (int axis = 0; axis < 3; ++axis) ray.origin[axis] += std::int64_t{axis == 1 ? -far : far} * metre;
    ASSERT_EQ(walked(ray), expected) << "seed " << seed;
  }
}

TEST(RayCast, EndsAtTheWorldsEdgeOrWithoutADirection) {
  EXPECT_EQ(walked({{std::int64_t{2 - world_limit} * metre, 0, 0}, {INT32_MIN, 0, 0}, INT32_MAX}).size(), 3U);
  EXPECT_EQ(walked({{0, INT64_MAX, 0}, {1, 0, 0}, metre}).size(), 0U);
  EXPECT_EQ(walked({.reach = 100 * metre}).size(), 1U);
}

}  // namespace
}  // namespace worldhold
