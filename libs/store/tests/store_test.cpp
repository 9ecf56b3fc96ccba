#include <gmock/gmock.h>

#include <fstream>

#include "manifest.hpp"
#include "model.hpp"

namespace worldhold::store {
namespace {

using ::testing::HasSubstr;
using testing::message_of;
using testing::TempFolder;

std::uint64_t apparent_bytes(const std::filesystem::path& folder) {
  std::uint64_t bytes = 0;
  for (const auto& file : std::filesystem::directory_iterator(folder)) bytes += file.file_size();
  return bytes;
}

TEST(Store, KeepsFoundEmptyAndAbsentApartAcrossAReopening) {
  const TempFolder folder;
  const auto expect_contents = [](const Store& store) {
    EXPECT_EQ(value_at(store, everywhere.min), (Buffer{1, 2, 3}));
    EXPECT_EQ(value_at(store, everywhere.max), Buffer{});
    EXPECT_EQ(value_at(store, {0, 0, 0}), std::nullopt);
    EXPECT_EQ(value_at(store, {1 << 30, 0, 0}), std::nullopt);
    EXPECT_EQ(store.mark(), 77);
    EXPECT_EQ(store.stats().chunks, 2);
  };
  {
    Store store = must(Store::open(folder / "new/store"));
    must(store.put(everywhere.min, Buffer{1, 2, 3}));
    must(store.put(everywhere.max, {}));
    must(store.put({0, 0, 0}, Buffer{4}));
    must(store.erase({0, 0, 0}, {.durable = false, .mark = 77}));
    expect_contents(store);
  }
  const Store store = must(Store::open(folder / "new/store", {.create = false}));
  expect_contents(store);
  EXPECT_EQ(store.stats().recovered_bytes, 0);
  EXPECT_EQ(store.stats().written_bytes, 0);
}

TEST(Store, RefusesASecondOpeningWhileASnapshotLives) {
  const TempFolder folder;
  {
    const Snapshot snapshot = must(Store::open(folder.path())).snapshot();
    EXPECT_EQ(Store::open(folder.path()).error().code, Errc::conflict);
    EXPECT_EQ(Store::repair(folder.path()).error().code, Errc::conflict);
  }
  EXPECT_TRUE(Store::open(folder.path()));
}

TEST(Store, RefusesBadInputAndChangesNothing) {
  const TempFolder folder;
  EXPECT_EQ(Store::open(folder / "none", {.create = false}).error().code, Errc::not_found);
  EXPECT_EQ(Store::open(folder.path(), {.create = false}).error().code, Errc::not_found);
  EXPECT_EQ(Store::repair(folder.path()).error().code, Errc::not_found);
  EXPECT_THAT(message_of(Store::open(folder.path(), {.segment_bytes = 5})), HasSubstr("segment_bytes"));
  Store store = must(Store::open(folder.path()));
  const Buffer small{1}, huge(value_bytes_max + 1);
  EXPECT_THAT(message_of(store.commit(std::array{Write{{}, small}, Write{{1 << 20, 0, 0}, small}})),
              HasSubstr("chunk 1048576,0,0 lies outside"));
  EXPECT_EQ(store.put({}, huge).error().code, Errc::too_large);
  const std::vector<Write> many(2200, {{}, Bytes(huge).first(value_bytes_max)});
  EXPECT_THAT(message_of(store.commit(many)), HasSubstr("32 GiB"));
  EXPECT_EQ(contents(store), Model{});
}

TEST(Store, RefusesANewerFormat) {
  const TempFolder folder;
  Buffer copy(504);
  std::ranges::copy(bytes_of("WHSTORE\n\x02"), copy.begin());
  ByteWriter(copy).fixed(hash_bytes(copy));
  std::ofstream(folder / manifest_file) << text_of(copy) << text_of(copy);
  EXPECT_THAT(message_of(Store::open(folder.path())), HasSubstr("has format 2"));
  EXPECT_EQ(Store::repair(folder.path()).error().code, Errc::too_new);
}

TEST(Store, HoldsTheLargestValueAndABatchLargerThanARound) {
  const TempFolder folder;
  Random random(1);
  Batch batch;
  batch.put({-5, 0, 0}, random_bytes(random, value_bytes_max));
  for (int x = 0; x < 3000; ++x) batch.put({x, 0, 0}, random_bytes(random, 300));
  Model model;
  batch.apply_to(model);
  {
    Store store = must(Store::open(folder.path(), {.pending_max = 100}));
    must(batch.commit_to(store));
    EXPECT_TRUE(contents(store) == model);
    must(store.compact());
  }
  EXPECT_TRUE(contents(must(Store::open(folder.path()))) == model);
}

TEST(Store, ASmallWorldIsSmallOnDisk) {
  const TempFolder folder;
  must(Store::open(folder.path()));
  EXPECT_LE(apparent_bytes(folder.path()), 2048);

  Random random(1);
  Batch batch;
  ChunkBox{{-8, -2, -8}, {7, 0, 7}}.for_each(
      [&](ChunkPos pos) { batch.put(pos, random_bytes(random, random.between(20, 500))); });
  Model model;
  batch.apply_to(model);
  for (int pass = 0; pass < 3; ++pass) {
    {
      Store store = must(Store::open(folder.path()));
      must(batch.commit_to(store, {.mark = 1}));
    }
    EXPECT_LE(apparent_bytes(folder.path()), value_bytes(model) * 1.2);
  }
}

}  // namespace
}  // namespace worldhold::store
