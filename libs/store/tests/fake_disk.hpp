#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "worldhold/base/random.hpp"
#include "worldhold/store/disk.hpp"

namespace worldhold::store {

/// A seeded disk in memory that keeps only the promises that POSIX makes. Folders are mere prefixes of paths.
class FakeDisk final : public Disk {
 public:
  using Image = std::map<Path, Buffer>;
  static constexpr std::size_t sector_bytes = 512;

  explicit FakeDisk(const Image& image = {}, std::uint64_t seed = 0);

  /// Runs before each call, and may make it fail. A failed write lands in part. A failed sync loses some sectors, yet
  /// leaves them in the cache as if they were clean, as Linux does.
  std::function<std::optional<Errc>(bool changes_the_disk)> before_call;
  /// Writes that would take the files past this fail.
  std::uint64_t capacity_bytes = ~std::uint64_t{0};

  /// What a power cut now could leave: each unsynced sector in any of its states or torn between two, each size as any
  /// that it had, and any of the unsynced changes to names. May be called from before_call.
  Image after_power_cut(Random& random) const;
  /// The files as a reader sees them.
  Image cached() const;
  std::uint64_t used_bytes() const;
  /// Changes a file behind the store's back.
  void overwrite(const Path& file, std::size_t offset, Bytes bytes);

  Result<void> make_folder(const Path& folder) override;
  Result<std::shared_ptr<void>> lock(const Path& folder) override;
  Result<std::vector<FileEntry>> list(const Path& folder) override;
  Result<void> sync_folder(const Path& folder) override;
  Result<std::unique_ptr<File>> open(const Path& file) override;
  Result<std::unique_ptr<Mapping>> map(const Path& file, std::size_t bytes) override;
  Result<std::uint64_t> size(const Path& file) override;
  Result<void> rename(const Path& from, const Path& to) override;
  Result<void> remove(const Path& file) override;

 private:
  struct Inode;
  class FakeFile;
  using Names = std::map<Path, std::shared_ptr<Inode>>;
  /// A creation has no `from`, and a removal no `to`.
  struct NameChange {
    Path from, to;
    std::shared_ptr<Inode> inode;
    void apply_to(Names& names) const;
  };

  Result<void> enter(bool changes_the_disk) const;
  Result<std::shared_ptr<Inode>> find(const Path& file, bool changes_the_disk) const;
  void change_name(NameChange change);

  mutable std::recursive_mutex mutex_;
  Random random_;
  Names names_, durable_names_;
  std::vector<NameChange> unsynced_names_;
  std::set<Path> locked_;
};

}  // namespace worldhold::store
