#include <gmock/gmock.h>

#include "../src/record.hpp"
#include "fake_disk.hpp"
#include "model.hpp"

namespace worldhold::store {
namespace {

using ::testing::HasSubstr;

TEST(Record, IsNotFoundInAFileThatHasNoBytes) {
  Buffer value;
  EXPECT_FALSE(scan_record({}, 0, 0, value));
  EXPECT_FALSE(read_record({}, 0, 0, value));
}

/// A closed store whose values are all of one size, and can be found in its files.
class Damage : public ::testing::Test {
 protected:
  static constexpr ChunkPos victim{1, 0, 1}, other{2, 0, 2};

  Damage() {
    FakeDisk disk;
    {
      Store store = must(Store::open("s", tiny_options(&disk)));
      ChunkBox{{0, 0, 0}, {9, 0, 9}}.for_each(
          [&](ChunkPos pos) { must(store.put(pos, model[key_of(pos)] = random_bytes(random, 200))); });
    }
    image = disk.cached();
  }

  /// The value's bytes in its file, with the record's header of 13 bytes in front.
  MutableBytes record_of(ChunkPos pos) {
    const Buffer& value = model.at(key_of(pos));
    for (auto& [name, bytes] : image) {
      const auto found = std::search(bytes.begin(), bytes.end(), value.begin(), value.end());
      if (found != bytes.end()) return {found - 13, value.size() + 13};
    }
    throw std::runtime_error("the value is in no file");
  }

  /// Each chunk has to be right or an error. Returns those that are errors.
  std::vector<ChunkPos> unreadable(const Store& store) const {
    std::vector<ChunkPos> chunks;
    Buffer value;
    for (const auto& [key, expected] : model) {
      const Result<bool> found = store.get(pos_of(key), value);
      EXPECT_TRUE(!found || (*found && value == expected)) << to_string(pos_of(key));
      if (found) continue;
      EXPECT_THAT(found.error().message, HasSubstr(to_string(pos_of(key))));
      chunks.push_back(pos_of(key));
    }
    return chunks;
  }

  void expect_only_the_victim_lost() {
    FakeDisk disk(image);
    {
      const Store store = must(Store::open("s", tiny_options(&disk)));
      EXPECT_EQ(unreadable(store), std::vector{victim});
      EXPECT_EQ(store.check().damaged_chunks, std::vector{victim});
    }
    EXPECT_EQ(must(Store::repair("s", tiny_options(&disk))).damaged_chunks, std::vector{victim});
    model.erase(key_of(victim));
    EXPECT_TRUE(contents(must(Store::open("s", tiny_options(&disk)))) == model);
  }

  Random random{1};
  Model model;
  FakeDisk::Image image;
};

TEST_F(Damage, AFlippedBitAnywhereIsHarmlessOrAnError) {
  int noticed = 0;
  for (const std::uint64_t seed : testing::seeds(400)) {
    SCOPED_TRACE("replay with SIM_SEED=" + std::to_string(seed));
    Random chance(seed);
    FakeDisk::Image flipped = image;
    Buffer& file = std::next(flipped.begin(), chance.below(flipped.size()))->second;
    if (!file.empty()) file[chance.below(file.size())] ^= 1 << chance.below(8);
    FakeDisk disk(flipped);
    const Store store = must(Store::open("s", tiny_options(&disk)));
    if (unreadable(store).empty()) continue;
    ++noticed;
    EXPECT_FALSE(store.check().faults.empty());
  }
  EXPECT_GT(noticed, 100);
}

TEST_F(Damage, InAValueCostsThatChunkAlone) {
  record_of(victim).back() ^= 1;
  expect_only_the_victim_lost();
}

TEST_F(Damage, ARecordInTheWrongPlaceIsNotBelieved) {
  std::ranges::copy(record_of(other), record_of(victim).begin());
  expect_only_the_victim_lost();
}

TEST_F(Damage, AStaleRecordOfTheSameChunkIsNotBelieved) {
  const MutableBytes before = record_of(victim);
  const Buffer stale(before.begin(), before.end());
  FakeDisk disk(image);
  {
    Store store = must(Store::open("s", tiny_options(&disk)));
    must(store.put(victim, model[key_of(victim)] = random_bytes(random, 200)));
    must(store.compact());
  }
  image = disk.cached();
  std::ranges::copy(stale, record_of(victim).begin());
  expect_only_the_victim_lost();
}

TEST_F(Damage, ARepairRebuildsALostIndexAndManifest) {
  EXPECT_GT(
      std::erase_if(image,
                    [](const auto& file) { return file.first.extension() == ".index" || file.first == "s/manifest"; }),
      1);
  FakeDisk disk(image);
  EXPECT_FALSE(Store::open("s", tiny_options(&disk)));
  EXPECT_EQ(must(Store::repair("s", tiny_options(&disk))).damaged_chunks, std::vector<ChunkPos>{});
  EXPECT_TRUE(contents(must(Store::open("s", tiny_options(&disk)))) == model);
}

TEST_F(Damage, AFileThatIsTruncatedUnderAnOpenStoreGivesErrorsAndNoSignal) {
  const testing::TempFolder folder;
  Store store = must(Store::open(folder.path(), {.background = false}));
  for (const auto& [key, value] : model) must(store.put(pos_of(key), value, lazily));
  must(store.compact());
  ASSERT_EQ(unreadable(store).size(), 0);
  for (const auto& file : std::filesystem::directory_iterator(folder.path())) {
    if (file.path().extension() == ".data") std::filesystem::resize_file(file, 4096);
  }
  EXPECT_THAT(unreadable(store).size(), ::testing::AllOf(::testing::Gt(70), ::testing::Lt(90)));
}

}  // namespace
}  // namespace worldhold::store
