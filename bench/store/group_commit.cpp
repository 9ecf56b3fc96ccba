#include "group_commit.hpp"

namespace worldhold::bench {

void GroupCommit::get(ChunkPos pos, Buffer& value) {
  const store::Key key = store::key_of(pos);
  if (uncommitted_ > 0) {
    Shard& shard = shard_of(key);
    const std::lock_guard lock(shard.mutex);
    for (const auto* table : {&shard.waiting, &shard.committing}) {
      if (const auto found = table->find(key); found != table->end()) {
        value = found->second;
        return;
      }
    }
  }
  get_committed(key, value);
}

void GroupCommit::put(ChunkPos pos, Bytes value) {
  // As much as the write buffers of RocksDB and LevelDB.
  constexpr std::size_t waiting_bytes_max = 64 << 20;
  if (waiting_bytes_ > waiting_bytes_max) {
    const std::lock_guard lock(commit_mutex_);
    if (waiting_bytes_ > waiting_bytes_max) commit_waiting();
  }
  const store::Key key = store::key_of(pos);
  Buffer copy(value.begin(), value.end());
  waiting_bytes_ += value.size();
  Shard& shard = shard_of(key);
  const std::lock_guard lock(shard.mutex);
  if (shard.waiting.insert_or_assign(key, std::move(copy)).second) ++uncommitted_;
}

void GroupCommit::sync() {
  const std::lock_guard lock(commit_mutex_);
  commit_waiting();
}

void GroupCommit::commit_waiting() {
  waiting_bytes_ = 0;
  Sorted writes;
  for (Shard& shard : shards_) {
    {
      const std::lock_guard lock(shard.mutex);
      shard.committing.swap(shard.waiting);
    }
    writes.insert(writes.end(), shard.committing.begin(), shard.committing.end());
  }
  if (writes.empty()) return;
  std::ranges::sort(writes, {}, &Sorted::value_type::first);
  commit(writes);
  for (Shard& shard : shards_) {
    decltype(shard.committing) done;
    const std::lock_guard lock(shard.mutex);
    done.swap(shard.committing);
  }
  uncommitted_ -= writes.size();
}

}  // namespace worldhold::bench
