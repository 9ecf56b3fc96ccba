#include "near_index.hpp"

#include <gtest/gtest.h>

#include <map>

#include "worldhold/testing/support.hpp"

namespace worldhold::edge {
namespace {

using protocol::FinePos;

TEST(NearIndex, FindsExactlyTheNearestAtEveryDensity) {
  for (const std::uint64_t seed : testing::seeds(12)) {
    Random random(seed);
    const std::int32_t spread = std::array{60, 400, 3000, 20000}[seed % 4];
    const FinePos middle = seed % 3 == 0 ? FinePos{(1 << 30) - 20001, 0, -(1 << 30) + 20001} : FinePos{};
    constexpr std::int32_t range = 4096;
    NearIndex index;
    std::map<EntityId, FinePos> places;
    for (int round = 0; round < 5; ++round) {
      for (int change = 0; change < 300; ++change) {
        const EntityId entity{random.below(500)};
        if (random.percent(20) && places.erase(entity) == 1) {
          index.remove(entity);
          continue;
        }
        // Whole steps of 8 make ties common.
        const auto along = [&](std::int32_t most) { return random.between(-most, most) / 8 * 8; };
        index.place(entity, places[entity] = middle + FinePos{along(spread), along(spread / 8), along(spread)});
      }
      index.settle();
      for (int search = 0; search < 20; ++search) {
        const auto [viewer, at] = *std::next(places.begin(), random.below(places.size()));
        std::vector<std::int64_t> expected;
        for (const auto& [entity, pos] : places) {
          if (entity != viewer && distance_squared(pos, at) <= range * range)
            expected.push_back(distance_squared(pos, at));
        }
        std::sort(expected.begin(), expected.end());
        expected.resize(std::min<std::size_t>(expected.size(), 32));

        const auto found = index.nearest(viewer, at, 32, range, random.between(0, 2 * range) >> random.below(8));
        std::vector<std::int64_t> actual;
        for (const EntityId entity : found.entities) actual.push_back(distance_squared(places.at(entity), at));
        std::sort(actual.begin(), actual.end());
        ASSERT_EQ(actual, expected) << "seed " << seed;
        ASSERT_TRUE(actual.empty() || actual.back() <= std::int64_t{found.radius} * found.radius);
      }
    }
  }
}

TEST(NearIndex, GivesAFullLaneWhenAllStandOnOneSpot) {
  NearIndex index;
  for (std::uint32_t entity = 0; entity < 5000; ++entity) index.place(EntityId{entity}, {7, 7, 7});
  index.settle();
  EXPECT_EQ(index.nearest(EntityId{0}, {7, 7, 7}, 32, 4096, 0).entities.size(), 32);
}

}  // namespace
}  // namespace worldhold::edge
