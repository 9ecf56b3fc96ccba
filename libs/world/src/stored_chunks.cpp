#include "stored_chunks.hpp"

namespace worldhold::world {
namespace {

constexpr std::size_t commit_bytes = 2 << 20;
constexpr std::size_t bytes_beside_a_record = 128;

Result<std::optional<ChunkRecord>> parse_present(Bytes bytes) {
  return parse_record(bytes).map([](const ChunkRecord& record) { return std::optional(record); });
}

}  // namespace

Result<std::optional<ChunkRecord>> read_record(const store::Reader& store, ChunkPos pos, Buffer& bytes) {
  return store.get(pos, bytes).and_then([&](bool found) { return found ? parse_present(bytes) : std::nullopt; });
}

Result<std::optional<ChunkRecord>> ChunkWriter::read(ChunkPos pos) {
  const std::size_t* index = find_in(index_, pos);
  return index != nullptr ? parse_present(records_[*index].second) : read_record(store_, pos, read_);
}

Result<void> ChunkWriter::write(ChunkPos pos, const Buffer& record) {
  const auto [entry, added] = index_.try_emplace(pos, records_.size());
  if (added) records_.emplace_back();
  records_[entry->second] = {pos, record};
  bytes_ += record.size() + bytes_beside_a_record;
  return bytes_ < commit_bytes ? Result<void>() : commit({.durable = false});
}

Result<void> ChunkWriter::commit(const store::Commit& how) {
  std::vector<store::Write> batch;
  batch.reserve(records_.size());
  for (const auto& [pos, record] : records_) batch.push_back({pos, record});
  auto committed = store_.commit(batch, how);
  index_.clear();
  records_.clear();
  bytes_ = 0;
  return committed;
}

}  // namespace worldhold::world
