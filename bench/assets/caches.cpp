#include <fcntl.h>
#include <fmt/core.h>
#include <lmdb.h>
#include <sqlite3.h>
#include <unistd.h>

#include <algorithm>
#include <functional>
#include <unordered_set>

#include "tools.hpp"
#include "worldhold/packs/algorithms.hpp"
#include "worldhold/packs/disk_cache.hpp"

// Every contender commits as rarely as ours does, and waits for no disk: what it has added outlives its process.
namespace worldhold::bench {
namespace {

struct Item {
  assets::Hash hash;
  Buffer bytes;
};
using Items = std::vector<Item>;

void expect(bool holds, const char* what) {
  if (!holds) throw std::runtime_error(std::string(what) + " failed");
}

void in_batches(const Items& items, const std::function<void(std::span<const Item>)>& commit) {
  for (std::size_t first = 0, end = 0; first < items.size(); first = end) {
    for (std::size_t bytes = 0; end < items.size() && end - first < (1 << 15) && bytes < (64 << 20); ++end) {
      bytes += items[end].bytes.size();
    }
    commit(std::span(items).subspan(first, end - first));
  }
}

void add_to_ours(const Items& items, const fs::path& folder) {
  const auto cache = value_of(packs::DiskCache::open(folder, packs::DiskCache::unlimited));
  for (const Item& item : items) value_of(cache->put(item.hash, assets::Cache::Kind::content, item.bytes));
  value_of(cache->flush(false));
}

void add_loose_files(const Items& items, const fs::path& folder) {
  for (int i = 0; i < 256; ++i) fs::create_directory(folder / fmt::format("{:02x}", i));
  for (const Item& item : items) {
    const std::string path = folder.string() + "/" + assets::to_hex(item.hash).insert(2, 1, '/');
    const int file = open(path.c_str(), O_WRONLY | O_CREAT, 0666);
    expect(write(file, item.bytes.data(), item.bytes.size()) == std::ssize(item.bytes) && close(file) == 0, "a write");
  }
}

void add_to_sqlite(const Items& items, const fs::path& folder) {
  sqlite3* database = nullptr;
  sqlite3_open((folder / "blobs.sqlite").c_str(), &database);
  const auto run = [&](const char* sql) { expect(sqlite3_exec(database, sql, nullptr, nullptr, nullptr) == 0, sql); };
  // A rollback journal writes appended pages once, where a write-ahead log would write them twice.
  run("PRAGMA page_size = 16384; PRAGMA journal_mode = TRUNCATE; PRAGMA synchronous = OFF; PRAGMA cache_size = -16000;"
      "CREATE TABLE blobs (hash BLOB UNIQUE, bytes BLOB)");
  sqlite3_stmt* insert = nullptr;
  sqlite3_prepare_v2(database, "INSERT INTO blobs VALUES (?, ?)", -1, &insert, nullptr);
  in_batches(items, [&](std::span<const Item> batch) {
    run("BEGIN");
    for (const Item& item : batch) {
      sqlite3_bind_blob64(insert, 1, item.hash.data(), item.hash.size(), SQLITE_STATIC);
      sqlite3_bind_blob64(insert, 2, item.bytes.data(), item.bytes.size(), SQLITE_STATIC);
      expect(sqlite3_step(insert) == SQLITE_DONE && sqlite3_reset(insert) == 0, "an insertion");
    }
    run("COMMIT");
  });
  sqlite3_finalize(insert);
  sqlite3_close(database);
}

void add_to_lmdb(const Items& items, const fs::path& folder, unsigned flags) {
  MDB_env* environment = nullptr;
  expect(mdb_env_create(&environment) == 0 && mdb_env_set_mapsize(environment, std::size_t{8} << 30) == 0 &&
             mdb_env_open(environment, folder.c_str(), MDB_NOSYNC | MDB_NOMEMINIT | flags, 0666) == 0,
         "opening LMDB");
  in_batches(items, [&](std::span<const Item> batch) {
    MDB_txn* transaction = nullptr;
    MDB_dbi table = 0;
    expect(
        mdb_txn_begin(environment, nullptr, 0, &transaction) == 0 && mdb_dbi_open(transaction, nullptr, 0, &table) == 0,
        "beginning");
    for (const Item& item : batch) {
      MDB_val key{item.hash.size(), const_cast<std::uint8_t*>(item.hash.data())};
      MDB_val value{item.bytes.size(), const_cast<std::uint8_t*>(item.bytes.data())};
      expect(mdb_put(transaction, table, &key, &value, 0) == 0, "a put");
    }
    expect(mdb_txn_commit(transaction) == 0, "a commit");
  });
  mdb_env_close(environment);
}

Items items_of(const fs::path& tree) {
  packs::NativeAlgorithms algorithms;
  std::unordered_set<assets::Hash, assets::HashHasher> seen;
  Items items;
  for (const fs::path& file : files_under(tree)) {
    const Buffer plain = contents_of(file);
    const assets::Hash hash = algorithms.hash(plain);
    if (seen.insert(hash).second) algorithms.pack(plain, 1, items.emplace_back(Item{hash}).bytes);
  }
  return items;
}

}  // namespace

void race_caches(const fs::path& tree, const fs::path& scratch) {
  const Items items = items_of(tree);
  const bool many = items.size() > 100'000;
  std::vector<std::pair<const char*, std::function<void(const fs::path&)>>> contenders{
      {"ours", [&](const fs::path& folder) { add_to_ours(items, folder); }},
      {"SQLite blobs", [&](const fs::path& folder) { add_to_sqlite(items, folder); }},
      {"LMDB", [&](const fs::path& folder) { add_to_lmdb(items, folder, 0); }},
      {"LMDB, writable map", [&](const fs::path& folder) { add_to_lmdb(items, folder, MDB_WRITEMAP); }}};
  // Hundreds of thousands of loose files take minutes to make and to remove.
  if (!many) contenders.emplace_back("loose files", [&](const fs::path& folder) { add_loose_files(items, folder); });

  std::string rates;
  for (const auto& [name, add] : contenders) {
    double best = 0;
    for (int round = 0; round < (many ? 1 : 3); ++round) {
      fs::create_directories(scratch);
      sync();
      const auto start = std::chrono::steady_clock::now();
      add(scratch);
      best = std::max(best, static_cast<double>(items.size()) / seconds_since(start));
      fs::remove_all(scratch);
    }
    rates += fmt::format("{}\"{}\":{}", rates.empty() ? "" : ",", name, best);
  }
  fmt::print("{{{}}}\n", rates);
}

}  // namespace worldhold::bench
