#pragma once

#include "appender.hpp"
#include "log.hpp"
#include "page.hpp"
#include "pending.hpp"
#include "worldhold/store/store.hpp"

namespace worldhold::store {

/// A store's files, from one recovery to the next. Any thread may read records and use the log; the rest belongs to
/// whoever makes the checkpoint.
struct Session {
  Session(const std::filesystem::path& path, const Options& options, Counters& counters);

  /// The error names the chunk.
  [[nodiscard]] Result<void> read(Change change, Buffer& value, Header* header = nullptr) const;
  /// Reads a page that has to lie within `range`.
  [[nodiscard]] Result<void> read_page(Ref ref, KeyRange range, Page& page, Buffer& scratch) const;
  /// Looks the key up without verifying any page. Only a sound record of that key proves the answer right.
  Ref peek(Ref root, Key key) const;

  /// Makes `next` durable with all that it refers to, and retires the segments that it has no use for.
  [[nodiscard]] Result<void> save(const Checkpoint& next);
  /// Cuts the growing segments' files down to their contents. Nobody may be writing.
  void trim_heads();

  Folder folder;
  Segments segments;
  Log log;
  Appender data, index;
  Checkpoint saved;

 private:
  Result<void> read_verified(Ref ref, Key key, Buffer& value, Header* header) const;
};

/// What has been committed since a checkpoint.
struct Round {
  std::uint64_t number = 0;
  std::shared_ptr<Pending> changes;
  std::uint64_t mark = 0;
  LogPosition log_end;
};

inline Disk& disk_of(const Options& options) { return options.disk != nullptr ? *options.disk : system_disk(); }

/// Checks the options and takes the folder's lock.
[[nodiscard]] Result<std::shared_ptr<void>> lock_store(const std::filesystem::path& folder, const Options& options);

inline constexpr const char* repair_advice = ": restore a backup, or run check --repair";

}  // namespace worldhold::store
