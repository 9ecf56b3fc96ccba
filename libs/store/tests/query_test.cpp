#include "fake_disk.hpp"
#include "model.hpp"

namespace worldhold::store {
namespace {

Model part_in(Model model, const ChunkBox& box) {
  std::erase_if(model, [&](const auto& entry) { return !box.contains(pos_of(entry.first)); });
  return model;
}

void expect_box(const Reader& reader, const Model& model, const ChunkBox& box) {
  const Model inside = part_in(model, box);
  EXPECT_TRUE(contents(reader, box) == inside) << to_string(box.min) << ":" << to_string(box.max);
  auto next = inside.begin();
  must(reader.keys(box, [&](ChunkPos pos) {
    EXPECT_TRUE(next != inside.end() && next++->first == key_of(pos));
    return true;
  }));
  EXPECT_TRUE(next == inside.end());
}

void expect_nearest(const Reader& reader, const Model& model, ChunkPos centre, std::uint32_t radius) {
  std::vector<std::pair<double, Key>> wanted;
  for (const auto& entry : model) {
    const ChunkPos gap = pos_of(entry.first) - centre;
    const double squared = 1.0 * gap.x * gap.x + 1.0 * gap.y * gap.y + 1.0 * gap.z * gap.z;
    if (squared <= 1.0 * radius * radius) wanted.emplace_back(squared, entry.first);
  }
  std::ranges::sort(wanted);
  std::size_t seen = 0;
  must(reader.nearest(centre, radius, [&](ChunkPos pos, Bytes value) {
    EXPECT_EQ(key_of(pos), wanted.at(seen++).second);
    EXPECT_TRUE(std::ranges::equal(value, model.at(key_of(pos))));
    return true;
  }));
  EXPECT_EQ(seen, wanted.size());
}

void expect_queries(const Reader& reader, const Model& model, Random& random) {
  for (int query = 0; query < 5; ++query) {
    const ChunkPos pos = random_pos(random, 8);
    const auto found = model.find(key_of(pos));
    EXPECT_EQ(value_at(reader, pos), found == model.end() ? std::nullopt : std::optional(found->second));
    expect_box(reader, model,
               {pos, pos + ChunkPos{random.between(-1, 12), random.between(0, 2), random.between(0, 20)}});
    expect_box(reader, model, chunks_of(sector_of(pos)));
    expect_nearest(reader, model, pos, random.percent(20) ? ~0U : random.below(15));
  }
  expect_box(reader, model, {{INT32_MIN, INT32_MIN, INT32_MIN}, {INT32_MAX, INT32_MAX, INT32_MAX}});
}

TEST(Queries, AgreeWithAMapThroughCleaningSnapshotsAndReopening) {
  for (const std::uint64_t seed : testing::seeds(6)) {
    SCOPED_TRACE("replay with SIM_SEED=" + std::to_string(seed));
    Random random(seed);
    FakeDisk disk;
    Options options = tiny_options(&disk);
    if (seed % 2 == 0) options = {.background = false, .segment_bytes = 1 << 15, .pending_max = 500, .disk = &disk};
    Model model;
    for (int opening = 0; opening < 3; ++opening) {
      Store store = must(Store::open("s", options));
      std::vector<std::pair<Snapshot, Model>> snapshots;
      for (int step = 0; step < 8; ++step) {
        churn(store, model, random, 40, 8);
        if (random.percent(30)) snapshots.emplace_back(store.snapshot(), model);
        if (random.percent(20)) settle(store);
        if (random.percent(10)) must(store.compact());
        expect_queries(store, model, random);
        ASSERT_EQ(store.stats().chunks, model.size());
      }
      for (const auto& [snapshot, then] : snapshots) expect_queries(snapshot, then, random);
      const Report report = store.check();
      EXPECT_EQ(report.faults, std::vector<std::string>{});
      EXPECT_EQ(report.sound_chunks, model.size());
    }
  }
}

TEST(Queries, StopWhenAskedAndLetTheVisitorWrite) {
  FakeDisk disk;
  Store store = must(Store::open("s", tiny_options(&disk)));
  Random random(1);
  Model model;
  churn(store, model, random, 100);
  int visits = 0;
  must(store.keys(everywhere, [&](ChunkPos) { return ++visits < 3; }));
  must(store.values(everywhere, [&](ChunkPos, Bytes) { return ++visits < 6; }));
  must(store.nearest({}, 100, [&](ChunkPos, Bytes) { return ++visits < 9; }));
  EXPECT_EQ(visits, 9);
  must(store.values(everywhere, [&](ChunkPos pos, Bytes) { return store.erase(pos, lazily).has_value(); }));
  EXPECT_EQ(contents(store), Model{});
}

}  // namespace
}  // namespace worldhold::store
