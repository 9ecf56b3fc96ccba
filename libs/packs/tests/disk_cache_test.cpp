#include "worldhold/packs/disk_cache.hpp"

#include <gmock/gmock.h>
#include <sqlite3.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
#include <fstream>

#include "../src/cache/sqlite.hpp"
#include "worldhold/base/random.hpp"
#include "worldhold/testing/support.hpp"

namespace worldhold::packs {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using testing::message_of;
using testing::must;
constexpr auto content = DiskCache::Kind::content;
constexpr std::uint64_t mebibyte = 1 << 20;

assets::Hash hash_of(int number) {
  assets::Hash hash{};
  save(hash.data(), mix_bits(number));
  return hash;
}

Buffer blob_of(int number) {
  Buffer bytes(5000 + number % 1000, static_cast<std::uint8_t>(number));
  save(bytes.data(), number);
  return bytes;
}

void add(DiskCache& cache, int first, int end) {
  for (int i = first; i < end; ++i) must(cache.put(hash_of(i), content, blob_of(i)));
}

/// How many of them it has. Wrong bytes throw.
int count_sound(DiskCache& cache, int first, int end) {
  int count = 0;
  Buffer bytes;
  for (int i = first; i < end; ++i) {
    if (cache.get(hash_of(i), content, bytes) != assets::Presence::here) continue;
    if (bytes != blob_of(i)) throw std::runtime_error("wrong bytes for " + std::to_string(i));
    ++count;
  }
  return count;
}

struct DiskCacheTest : ::testing::Test {
  std::unique_ptr<DiskCache> open(std::uint64_t cap = DiskCache::unlimited) {
    return must(DiskCache::open(folder.path(), cap));
  }
  std::uint64_t data_bytes() const {
    std::uint64_t total = 0;
    for (const auto& file : fs::directory_iterator(folder.path())) {
      if (file.path().extension() == ".blobs") total += file.file_size();
    }
    return total;
  }
  template <class Work>
  static pid_t in_child(Work work) {
    const pid_t child = fork();
    if (child != 0) return child;
    try {
      work();
    } catch (const std::exception& error) {
      std::fputs(error.what(), stderr);
      _exit(1);
    }
    _exit(0);
  }
  static int status_of(pid_t child) {
    int status = -1;
    waitpid(child, &status, 0);
    return status;
  }

  testing::TempFolder folder;
};

TEST_F(DiskCacheTest, AddsGetsAndRemovesAcrossRunsInFewFiles) {
  for (int run = 0; run < 5; ++run) {
    const auto cache = open();
    add(*cache, run * 100, run * 100 + 100);
    cache->remove(hash_of(run));
    EXPECT_FALSE(cache->contains(hash_of(run)));
    EXPECT_EQ(count_sound(*cache, 0, 500), 99 * (run + 1));
    must(cache->remember("note", blob_of(run)));
  }
  EXPECT_EQ(open()->recall("note"), blob_of(4));
  EXPECT_FALSE(fs::exists(folder / "00000002.blobs"));
}

TEST_F(DiskCacheTest, StaysUnderItsCapAndKeepsWhatIsUsedOrPinned) {
  const auto cache = open(2 * mebibyte);
  add(*cache, 0, 30);
  for (int i = 10; i < 20; ++i) cache->pin("zone", 1, hash_of(i));
  for (int i = 30; i < 3000; i += 30) {
    add(*cache, i, i + 30);
    ASSERT_EQ(count_sound(*cache, 0, 10), 10);
    ASSERT_LE(data_bytes(), 2 * mebibyte + 10 * 6000);
  }
  EXPECT_EQ(count_sound(*cache, 10, 20), 10);
  EXPECT_EQ(count_sound(*cache, 20, 2000), 0);
  EXPECT_EQ(count_sound(*cache, 2800, 3000), 200);
  cache->release("zone", 2);
  add(*cache, 3000, 4500);
  EXPECT_EQ(count_sound(*cache, 10, 20), 0);
}

TEST_F(DiskCacheTest, MayHoldMorePinnedThanItsCapAndShrinksWhenLetGo) {
  auto cache = open(mebibyte);
  for (int i = 0; i < 1000; ++i) cache->pin("zone", 1, hash_of(i));
  add(*cache, 0, 1500);
  must(cache->flush(true));
  EXPECT_EQ(count_sound(*cache, 0, 1000), 1000);
  cache->release("zone", 2);
  EXPECT_LE(data_bytes(), mebibyte);
}

TEST_F(DiskCacheTest, CompactionGivesBackTheSpaceOfWhatWasRemoved) {
  const auto cache = open(16 * mebibyte);
  add(*cache, 0, 2000);
  for (int i = 0; i < 2000; ++i) {
    if (i % 10 != 0) cache->remove(hash_of(i));
  }
  must(cache->flush(false));
  EXPECT_LT(data_bytes(), 3 * mebibyte);
  EXPECT_EQ(count_sound(*cache, 0, 2000), 200);
}

TEST_F(DiskCacheTest, AKillLosesOnlyWhatWasNotFlushed) {
  const pid_t child = in_child([&] {
    const auto cache = open();
    add(*cache, 0, 100);
    must(cache->flush(false));
    add(*cache, 100, 400);
    raise(SIGKILL);
  });
  EXPECT_EQ(status_of(child), SIGKILL);
  const auto cache = open();
  EXPECT_LT(data_bytes(), 600'000);
  add(*cache, 400, 500);
  EXPECT_EQ(count_sound(*cache, 0, 500), 200);
}

TEST_F(DiskCacheTest, ProcessesThatShareItAndAreKilledAtRandomNeverSeeWrongBytes) {
  const auto churn = [&](int seed, int rounds) {
    const auto cache = open(2 * mebibyte);
    Random random(seed);
    for (int round = 0; round < rounds; ++round) {
      const int first = random.between(0, 2000);
      add(*cache, first, first + 20);
      count_sound(*cache, first / 2, first / 2 + 50);
      if (random.percent(30)) must(cache->flush(false));
    }
  };
  const pid_t survivor = in_child([&] { churn(0, 300); });
  for (int i = 1; i <= 10; ++i) {
    const pid_t victim = in_child([&] { churn(i, INT32_MAX); });
    usleep(7000 * i);
    kill(victim, SIGKILL);
    EXPECT_EQ(status_of(victim), SIGKILL);
  }
  EXPECT_EQ(status_of(survivor), 0);
  EXPECT_GT(count_sound(*open(2 * mebibyte), 0, 2020), 100);
  EXPECT_LE(data_bytes(), 2 * mebibyte);
}

TEST_F(DiskCacheTest, AFullDiskIsReportedAndOutlasted) {
  const pid_t child = in_child([&] {
    const auto cache = open();
    signal(SIGXFSZ, SIG_IGN);
    rlimit limit{mebibyte, RLIM_INFINITY};
    setrlimit(RLIMIT_FSIZE, &limit);
    int count = 0;
    while (cache->put(hash_of(count), content, blob_of(count))) ++count;
    const bool reported = cache->flush(false).error().code == Errc::disk_full;
    limit.rlim_cur = RLIM_INFINITY;
    setrlimit(RLIMIT_FSIZE, &limit);
    add(*cache, count, 500);
    must(cache->flush(false));
    _exit(reported ? 0 : 2);
  });
  EXPECT_EQ(status_of(child), 0);
  EXPECT_EQ(count_sound(*open(), 0, 500), 500);
}

TEST_F(DiskCacheTest, NothingOfATransactionCommitsOnceAnErrorHasRolledItBack) {
  Sqlite db;
  must(db.open(folder / "index"));
  db.script("CREATE TABLE t (n PRIMARY KEY)");
  EXPECT_FALSE(db.transaction([&] {
    db.script("INSERT INTO t VALUES (1); INSERT OR ROLLBACK INTO t VALUES (1)");
    db.run("INSERT INTO t VALUES (2)");
    return Result<void>();
  }));
  db.run("INSERT INTO t VALUES (1), (2)");
  must(db.take_error());
}

TEST_F(DiskCacheTest, ForgetsWhatALostOrShortFileHeld) {
  add(*open(), 0, 100);
  fs::resize_file(folder / "00000001.blobs", 52'000);
  EXPECT_FALSE(open()->contains(hash_of(10)));
  EXPECT_EQ(count_sound(*open(), 0, 100), 10);
  fs::remove(folder / "00000001.blobs");
  EXPECT_FALSE(open()->contains(hash_of(0)));
}

TEST_F(DiskCacheTest, RefusesANewerOrDamagedIndexClearly) {
  open();
  sqlite3* index = nullptr;
  sqlite3_open((folder / "index.sqlite").c_str(), &index);
  sqlite3_exec(index, "PRAGMA user_version = 2", nullptr, nullptr, nullptr);
  sqlite3_close(index);
  EXPECT_THAT(message_of(DiskCache::open(folder.path(), mebibyte)), HasSubstr("upgrade"));
  std::ofstream(folder / "index.sqlite") << std::string(5000, 'x');
  EXPECT_THAT(message_of(DiskCache::open(folder.path(), mebibyte)), HasSubstr("delete the cache's folder"));
}

}  // namespace
}  // namespace worldhold::packs
