#pragma once

#include <filesystem>
#include <functional>
#include <memory>

#include "workload.hpp"

namespace worldhold::bench {

using Path = std::filesystem::path;

/// A box, and the runs of keys that make it up.
struct BoxQuery {
  ChunkBox box;
  std::vector<store::KeyRange> runs;
};
using BoxVisitor = std::function<void(ChunkPos, Bytes)>;

/// A contender. Any thread may call it, and a failure throws.
class Database {
 public:
  virtual ~Database() = default;
  /// Copies the value out.
  virtual void get(ChunkPos pos, Buffer& value) = 0;
  /// Seen at once, and durable after the next sync().
  virtual void put(ChunkPos pos, Bytes value) = 0;
  virtual void sync() = 0;
  /// Only after a sync.
  virtual void scan(const BoxQuery& query, const BoxVisitor& visit) = 0;
  /// Puts the data back in order. The database is closed right after.
  virtual void clean() = 0;
};

std::unique_ptr<Database> open_worldhold(const Path& folder);
std::unique_ptr<Database> open_rocksdb(const Path& folder);
std::unique_ptr<Database> open_leveldb(const Path& folder);
std::unique_ptr<Database> open_lmdb(const Path& folder);
std::unique_ptr<Database> open_sqlite(const Path& folder);

}  // namespace worldhold::bench
