#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "../file.hpp"
#include "worldhold/world/backups.hpp"

namespace worldhold::world {

// A backup is a sorted list of rows. Its file holds those that differ from the backup before, unless it is a full one.

struct ArchiveHead {
  std::string world_id;
  std::uint64_t number = 0;
  std::uint64_t base = 0;  // The full backup that it builds on.
  std::int64_t time_ms = 0;
};

/// Of all of a backup's rows.
struct Digest {
  void add(std::string_view key, Bytes value);
  bool operator==(const Digest&) const = default;

  std::uint64_t rows = 0, hash = 0;
};

using VisitRow = std::function<Result<void>(std::string_view key, Bytes value)>;

std::filesystem::path archive_path(const std::filesystem::path& folder, std::uint64_t number);
/// Rising.
Result<std::vector<std::uint64_t>> archive_numbers(const std::filesystem::path& folder);
Result<ArchiveHead> read_archive_head(const std::filesystem::path& file);

class ArchiveWriter {
 public:
  /// Replaces the file.
  static Result<ArchiveWriter> create(const std::filesystem::path& file, const ArchiveHead& head);
  /// In the order of their keys. No value erases the row.
  [[nodiscard]] Result<void> add(std::string_view key, std::optional<Bytes> value);
  /// Durable on return.
  [[nodiscard]] Result<void> finish(const Digest& digest);

 private:
  explicit ArchiveWriter(File file) : file_(std::move(file)) {}
  Result<void> write_frame();

  File file_;
  Buffer frame_;
  std::size_t unsynced_bytes_ = 0;
};

class ArchiveReader;

/// The rows of one backup, from its file and those that it builds on.
class Chain {
 public:
  /// `file` need not have its final name yet.
  static Result<Chain> open(const std::filesystem::path& file);
  Chain();
  Chain(Chain&& other) noexcept;
  ~Chain();

  /// Goes to the next row. False after the last, once all is known to be as it was written.
  Result<bool> next();
  std::string_view key() const;
  Bytes value() const;

 private:
  std::vector<ArchiveReader> readers_;  // Newest first.
  ArchiveReader* current_ = nullptr;
  Digest digest_;
};

[[nodiscard]] Result<void> read_chain(const std::filesystem::path& file, const VisitRow& visit);

}  // namespace worldhold::world
