#pragma once

#include <compare>

#include "segments.hpp"

namespace worldhold::store {

struct LogPosition {
  std::uint64_t serial = 0;
  std::uint32_t offset = 0;
  auto operator<=>(const LogPosition&) const = default;
};

/// What the index refers to.
struct Totals {
  std::uint64_t chunks = 0, chunk_bytes = 0, erasures = 0;
  /// Pages and erasures.
  std::uint64_t index_bytes = 0;
  bool operator==(const Totals&) const = default;
};

/// The store at the end of a round. With the log from `log_end` on, it is all that there is to know.
struct Checkpoint {
  std::uint64_t round = 0;
  Ref root;
  std::uint64_t mark = 0;
  LogPosition log_end;
  Totals totals;
  /// How many bytes the cleaner may still copy only to restore key order, and the key that it has reached.
  std::uint64_t order_credit = 0;
  Key order_cursor = 0;
};

struct Manifest {
  struct Entry {
    SegmentName name;
    std::uint64_t first_stamp = 0;
    std::uint32_t length = 0, live_bytes = 0;
  };
  Checkpoint checkpoint;
  std::uint64_t data_serial = 0, index_serial = 0;
  std::vector<Entry> segments;
};

inline constexpr const char* manifest_file = "manifest";
inline constexpr const char* manifest_draft_file = "manifest.new";
inline constexpr const char* synced_file = "synced";

[[nodiscard]] Result<void> check_format(const std::string& path, std::uint32_t version);

[[nodiscard]] Result<Manifest> load_manifest(const Folder& folder);
/// Atomic and durable.
void save_manifest(Folder& folder, const Manifest& manifest);

/// How far the log is known to be durable. It is written after each sync and is not itself synced, so it may lag.
/// Before it, a bad record is damage; after it, a bad record is a write that a crash cut short.
[[nodiscard]] Result<LogPosition> load_synced(const Folder& folder);
void save_synced(Folder& folder, File* file, LogPosition position);

}  // namespace worldhold::store
