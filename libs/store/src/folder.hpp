#pragma once

#include <atomic>
#include <mutex>

#include "worldhold/store/disk.hpp"

namespace worldhold::store {

/// What a store has done since it was opened.
struct Counters {
  std::atomic<std::uint64_t> written_bytes, cleaned_bytes, recovered_bytes, syncs, checkpoints;
};

/// Every change to a store's files goes through here. The first failure is kept and all later changes do nothing,
/// because after a failed sync the page cache no longer says what the disk holds. So callers need only look at
/// status() before they rely on their work. Any thread may call it.
class Folder {
 public:
  Folder(Disk& disk, std::filesystem::path path, Counters& counters)
      : disk_(disk), path_(std::move(path)), counters_(counters) {}

  bool ok() const { return !failed_.load(std::memory_order_acquire); }
  [[nodiscard]] Result<void> status() const;
  void fail_with(const Error& error);

  /// Null after a failure, which the calls that take a file allow.
  std::shared_ptr<File> open(const std::string& name);
  void write(File* file, std::uint64_t offset, Bytes bytes);
  void truncate(File* file, std::uint64_t bytes);
  void sync(File* file);
  void rename(const std::string& from, const std::string& to);
  /// The file may be missing.
  void remove(const std::string& name);
  /// Makes all earlier creations, renames and removals durable.
  void sync_names();

  /// For small files.
  [[nodiscard]] Result<Buffer> read(const std::string& name) const;

  Disk& disk() const { return disk_; }
  const std::filesystem::path& path() const { return path_; }
  Counters& counters() const { return counters_; }

 private:
  void keep(const Result<void>& outcome);

  Disk& disk_;
  const std::filesystem::path path_;
  Counters& counters_;
  std::once_flag first_failure_;
  Error failure_;
  std::atomic<bool> failed_ = false;
  std::mutex names_mutex_;
  /// True at first, since a killed process may have left names that are not durable.
  std::atomic<bool> names_changed_ = true;
};

}  // namespace worldhold::store
