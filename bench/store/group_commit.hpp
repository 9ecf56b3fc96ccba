#pragma once

#include <atomic>
#include <mutex>
#include <unordered_map>

#include "database.hpp"

namespace worldhold::bench {

/// The fastest way to write to a database that has one writer: puts gather in memory, where gets find them, and each
/// sync commits them in key order as one transaction.
class GroupCommit : public Database {
 public:
  void get(ChunkPos pos, Buffer& value) final;
  void put(ChunkPos pos, Bytes value) final;
  void sync() final;

 protected:
  using Sorted = std::vector<std::pair<store::Key, Bytes>>;
  virtual void get_committed(store::Key key, Buffer& value) = 0;
  virtual void commit(const Sorted& writes) = 0;

 private:
  struct alignas(64) Shard {
    std::mutex mutex;
    std::unordered_map<store::Key, Buffer> waiting, committing;
  };

  Shard& shard_of(store::Key key) { return shards_[mix_bits(key) % shards_.size()]; }
  void commit_waiting();

  std::array<Shard, 64> shards_;
  std::mutex commit_mutex_;
  std::atomic<std::size_t> waiting_bytes_ = 0;
  /// Lets the gets of a database at rest skip the shards.
  std::atomic<std::size_t> uncommitted_ = 0;
};

}  // namespace worldhold::bench
