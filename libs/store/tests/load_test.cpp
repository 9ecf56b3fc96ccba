#include <gtest/gtest.h>

#include <atomic>
#include <thread>

#include "model.hpp"

namespace worldhold::store {
namespace {

TEST(Load, ReadersSeeWholeBatchesWhileTwelveWritersAndTheCleanerWork) {
  constexpr int writers = 12, rounds = 600;
  const testing::TempFolder folder;
  Store store = must(Store::open(folder.path(), {.segment_bytes = 16 << 10, .pending_max = 500}));
  const auto box_of = [](int writer) { return ChunkBox{{writer * 64, 0, 0}, {writer * 64 + 3, 0, 0}}; };
  std::atomic<int> writing = writers;
  std::vector<std::jthread> threads;
  threads.reserve(writers + 3);
  for (int writer = 0; writer < writers; ++writer) {
    threads.emplace_back([&, writer] {
      for (int round = 1; round <= rounds; ++round) {
        Batch batch;
        box_of(writer).for_each(
            [&](ChunkPos pos) { batch.put(pos, Buffer(round, static_cast<std::uint8_t>(writer))); });
        EXPECT_TRUE(batch.commit_to(store, {.durable = round % 100 == 0}));
      }
      --writing;
    });
  }
  for (int reader = 0; reader < 2; ++reader) {
    threads.emplace_back([&] {
      std::array<std::size_t, writers> seen{};
      for (int writer = 0; writing > 0; writer = (writer + 1) % writers) {
        const Model batch = contents(store.snapshot(), box_of(writer));
        if (batch.empty()) continue;
        const std::size_t round = batch.begin()->second.size();
        EXPECT_EQ(value_bytes(batch), 4 * round);
        EXPECT_GE(round, std::exchange(seen[writer], round));
        EXPECT_GE(value_at(store, box_of(writer).max)->size(), round);
      }
    });
  }
  threads.emplace_back([&] { EXPECT_TRUE(store.compact() && store.check().faults.empty()); });
  threads.clear();
  EXPECT_EQ(value_bytes(contents(store)), writers * 4 * rounds);
}

TEST(Load, EndlessOverwritesStayWithinTwiceTheDataAndCompactionNearlyOnce) {
  const testing::TempFolder folder;
  Store store = must(Store::open(folder.path(), {.background = false, .segment_bytes = 64 << 10}));
  Random random(1);
  const Buffer value = random_bytes(random, 2000);
  ChunkBox{{0, 0, 0}, {15, 15, 15}}.for_each([&](ChunkPos pos) { must(store.put(pos, value, lazily)); });
  const double live = 4096.0 * value.size();
  for (int write = 0; write < 40'000; ++write) {
    must(store.put({random.between(0, 15), random.between(0, 15), random.between(0, 15)}, value, lazily));
    if (write % 50 == 0) {
      ASSERT_LE(store.stats().disk_bytes, 2 * live);
    }
  }
  must(store.compact());
  EXPECT_LE(store.stats().disk_bytes, 1.1 * live);
}

TEST(Load, AWorldIsSplitAmongStoresAndJoinedAgain) {
  const testing::TempFolder folder;
  Store whole = must(Store::open(folder / "whole")), part = must(Store::open(folder / "part"));
  Random random(1);
  Model model;
  churn(whole, model, random, 500);
  const Octant octant{{0, 0, 0}, 20};
  const std::uint64_t moved = must(whole.export_octant(octant, folder / "out"));
  EXPECT_EQ(must(part.import_octant(folder / "out")), moved);
  EXPECT_EQ(must(whole.drop_octant(octant)), moved);
  EXPECT_GT(moved, 0);
  EXPECT_EQ(contents(whole).size(), model.size() - moved);
  must(part.export_octant(octant, folder / "back"));
  must(whole.import_octant(folder / "back"));
  EXPECT_TRUE(contents(whole) == model);
}

}  // namespace
}  // namespace worldhold::store
