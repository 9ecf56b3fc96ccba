#pragma once

#include <map>

#include "key.hpp"
#include "worldhold/base/random.hpp"
#include "worldhold/store/store.hpp"
#include "worldhold/testing/support.hpp"

// A plain map that the store is compared with, and seeded work for both.
namespace worldhold::store {

using testing::must;

using Model = std::map<Key, Buffer>;

inline constexpr Commit lazily{.durable = false};

/// Small enough that a few kilobytes go through every kind of checkpoint and cleaning.
inline Options tiny_options(Disk* disk = nullptr) {
  return {.background = false, .segment_bytes = 1024, .pending_max = 48, .disk = disk};
}

inline Buffer random_bytes(Random& random, std::size_t count) {
  Buffer bytes((count + 7) / 8 * 8);
  for (std::size_t at = 0; at < count; at += 8) save(&bytes[at], random.next());
  bytes.resize(count);
  return bytes;
}

/// Mostly around the origin, where all eight halves of the world meet, and sometimes far out.
inline ChunkPos random_pos(Random& random, int reach = 2) {
  if (random.percent(6)) return {random.between(-1, 1) * 1'000'000, -axis_bias, random.between(0, 1) * 70};
  return {random.between(-reach, reach), random.between(-1, 0), random.between(-reach, reach) * 3};
}

inline Model contents(const Reader& reader, const ChunkBox& box = everywhere) {
  Model found;
  must(reader.values(box, [&](ChunkPos pos, Bytes value) {
    if (!found.empty() && found.rbegin()->first >= key_of(pos)) throw std::runtime_error("out of key order");
    found.emplace_hint(found.end(), key_of(pos), Buffer(value.begin(), value.end()));
    return true;
  }));
  return found;
}

inline std::optional<Buffer> value_at(const Reader& reader, ChunkPos pos) {
  Buffer value;
  if (!must(reader.get(pos, value))) return std::nullopt;
  return value;
}

/// A batch that owns its values.
class Batch {
 public:
  Batch() = default;
  Batch(Random& random, int count, int reach = 2, std::uint32_t bytes_max = 400) {
    for (int at = 0; at < count; ++at) {
      const ChunkPos pos = random_pos(random, reach);
      if (random.percent(15)) {
        entries_.emplace_back(pos, std::nullopt);
      } else {
        put(pos, random_bytes(random, random.below(random.percent(5) ? 5 * bytes_max : bytes_max)));
      }
    }
  }

  void put(ChunkPos pos, Buffer value) { entries_.emplace_back(pos, std::move(value)); }

  Result<void> commit_to(Store& store, const Commit& how = {}) const {
    std::vector<Write> writes;
    writes.reserve(entries_.size());
    for (const auto& [pos, value] : entries_) writes.push_back({pos, value});
    return store.commit(writes, how);
  }

  void apply_to(Model& model) const {
    for (const auto& [pos, value] : entries_) {
      if (value) model[key_of(pos)] = *value;
      if (!value) model.erase(key_of(pos));
    }
  }

 private:
  std::vector<std::pair<ChunkPos, std::optional<Buffer>>> entries_;
};

inline void churn(Store& store, Model& model, Random& random, int batches, int reach = 2) {
  for (int at = 0; at < batches; ++at) {
    const Batch batch(random, random.between(1, 6), reach);
    must(batch.commit_to(store, lazily));
    batch.apply_to(model);
  }
}

inline void settle(Store& store) {
  while (must(store.maintain())) {
  }
}

inline std::uint64_t value_bytes(const Model& model) {
  std::uint64_t bytes = 0;
  for (const auto& entry : model) bytes += entry.second.size();
  return bytes;
}

}  // namespace worldhold::store
