#pragma once

#include <map>

#include "sqlite.hpp"

namespace worldhold::packs {

/// Where a blob lies in the cache.
struct Spot {
  std::uint32_t segment = 0;
  std::uint32_t offset = 0;
  std::uint32_t size = 0;
  /// How many more evictions it may sit out.
  std::uint32_t chances = 0;
};

/// The cache's data files. Each process appends to one of its own, which it holds locked, so writers never meet, and
/// a lock that can be had shows that its holder has finished or died.
class Segments {
 public:
  Segments(fs::path folder, Sqlite& index) : folder_(std::move(folder)), index_(index) {}

  /// In a transaction: removes the files, and the ends of files, that a crash left unknown to the index.
  [[nodiscard]] Result<void> tidy();
  /// Moves on to a segment that is shorter than `bytes_max`. The present one has been recorded.
  [[nodiscard]] Result<void> roll(std::uint64_t bytes_max);

  [[nodiscard]] Result<Spot> append(Bytes bytes);
  /// In a transaction: writes out what is buffered, and tells the index the length.
  [[nodiscard]] Result<void> record();
  [[nodiscard]] bool read(const Spot& spot, Buffer& bytes);

  /// Nothing: a process is appending to it, this one included.
  std::optional<Descriptor> lock(std::uint32_t segment) const;
  void remove(std::uint32_t segment);
  /// Lets go of files that others may have removed, whose space is not free until then.
  void close_readers() { readers_.clear(); }
  [[nodiscard]] Result<void> sync_own() const { return sync_path(path_of(own_)); }
  [[nodiscard]] Result<void> sync_all() const;

  /// 0: none yet.
  std::uint32_t own() const { return own_; }
  std::uint64_t own_bytes() const { return written_ + buffer_.size(); }

 private:
  fs::path path_of(std::uint32_t segment) const;
  [[nodiscard]] Result<void> write_buffer();

  fs::path folder_;
  Sqlite& index_;
  std::uint32_t own_ = 0;
  Descriptor own_file_;
  std::uint64_t written_ = 0;
  Buffer buffer_;
  std::map<std::uint32_t, Descriptor> readers_;
};

}  // namespace worldhold::packs
