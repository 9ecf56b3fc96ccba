#include "work_totals.hpp"

#include <gmock/gmock.h>

namespace worldhold::sim {
namespace {

TEST(WorkTotals, NameACostlyNewcomerAfterMoreKeysThanTheyHold) {
  using ::testing::Pair;
  using Totals = WorkTotals<std::size_t>;
  Totals totals;
  totals.add(0, 500);
  const std::size_t newcomer = 3 * Totals::keys_max;
  for (std::size_t key = 1; key < newcomer; ++key) totals.add(key, 1);
  for (int turn = 0; turn < 9; ++turn) totals.add(newcomer, 100);

  EXPECT_THAT(totals.costliest(2), ::testing::ElementsAre(Pair(newcomer, 900), Pair(0, 500)));
  EXPECT_LE(totals.costliest(newcomer).size(), Totals::keys_max);
}

}  // namespace
}  // namespace worldhold::sim
