#pragma once

#include <filesystem>
#include <memory>

#include "worldhold/assets/host.hpp"

namespace worldhold::packs {

/// Blobs appended to a few large files, with an index in SQLite. One thread at a time for each object; any number of
/// objects and processes may share the folder, and see what the others have flushed. A crash loses what was not
/// flushed.
class DiskCache : public assets::Cache {
 public:
  static constexpr std::uint64_t unlimited = INT64_MAX;
  static constexpr std::uint64_t bytes_least = 1 << 20;

  /// Makes the folder if need be. Pinned blobs and the index come on top of `bytes_max`.
  [[nodiscard]] static Result<std::unique_ptr<DiskCache>> open(const std::filesystem::path& folder,
                                                               std::uint64_t bytes_max);

  /// While the view is held, lookups share one look at the index, which is quicker and misses what others add.
  virtual void hold_view(bool held) = 0;
  virtual bool has_unflushed() const = 0;
};

}  // namespace worldhold::packs
