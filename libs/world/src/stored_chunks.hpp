#pragma once

#include "worldhold/base/hash_map.hpp"
#include "worldhold/store/store.hpp"
#include "worldhold/voxel/chunk_record.hpp"

namespace worldhold::world {

/// The record points into `bytes`. nullopt: never stored.
[[nodiscard]] Result<std::optional<ChunkRecord>> read_record(const store::Reader& store, ChunkPos pos, Buffer& bytes);

/// Writes any number of chunks in bounded memory. Only finish() is sure to make them durable.
class ChunkWriter {
 public:
  explicit ChunkWriter(store::Store& store) : store_(store) {}

  /// Sees earlier writes. The record lasts until the next call.
  [[nodiscard]] Result<std::optional<ChunkRecord>> read(ChunkPos pos);
  [[nodiscard]] Result<void> write(ChunkPos pos, const Buffer& record);
  [[nodiscard]] Result<void> finish(std::uint64_t mark) { return commit({.mark = mark}); }

 private:
  [[nodiscard]] Result<void> commit(const store::Commit& how);

  store::Store& store_;
  HashMap<ChunkPos, std::size_t> index_;
  std::vector<std::pair<ChunkPos, Buffer>> records_;
  std::size_t bytes_ = 0;
  Buffer read_;
};

}  // namespace worldhold::world
