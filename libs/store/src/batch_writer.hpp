#pragma once

#include "session.hpp"

namespace worldhold::store {

/// Turns one batch into records. Its user holds the octant locks.
class BatchWriter {
 public:
  BatchWriter(std::span<const Write> batch, std::optional<std::uint64_t> mark, std::uint64_t round);

  /// Refuses what no store can hold, or else gives a bound on the log that the batch will take.
  [[nodiscard]] static Result<std::uint64_t> measure(std::span<const Write> batch);

  std::uint64_t bytes() const { return bytes_; }
  /// Logs the batch and then shows it, in the entries from `leader` on. `in_pieces` is for a large batch, and needs all
  /// other writers to be kept out. False after a failure.
  bool write(Log& log, Pending* table, std::uint32_t leader, bool in_pieces);

  LogPosition end() const { return end_; }
  bool closed_a_slab() const { return closed_a_slab_; }

 private:
  std::size_t records() const { return batch_.size() + (mark_ ? 1 : 0); }
  Bytes value_of(std::size_t record) const;
  Header header_of(std::size_t record) const;

  const std::span<const Write> batch_;
  const std::optional<std::uint64_t> mark_;
  const std::uint64_t round_;
  std::uint64_t bytes_ = 0;
  LogPosition end_;
  bool closed_a_slab_ = false;
};

[[nodiscard]] tl::unexpected<Error> outside_the_world(ChunkPos pos);

}  // namespace worldhold::store
