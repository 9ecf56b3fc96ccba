#include "fake_disk.hpp"

#include <algorithm>

#include "record.hpp"
#include "zeroed_array.hpp"

namespace worldhold::store {
namespace {

using Sector = std::array<std::uint8_t, FakeDisk::sector_bytes>;

void put_sector(Buffer& file, std::size_t index, const Sector& sector, std::size_t from = 0,
                std::size_t to = FakeDisk::sector_bytes) {
  const std::size_t start = index * sector.size();
  to = std::min(to, file.size() - std::min(file.size(), start));
  if (from < to) std::copy(sector.begin() + from, sector.begin() + to, &file[start + from]);
}

}  // namespace

struct FakeDisk::Inode {
  ZeroedArray<std::uint8_t> cache{segment_bytes_max};
  std::size_t size = 0;
  Buffer durable;
  /// Each state that a sector, and the size, has had since the last sync.
  std::map<std::size_t, std::vector<Sector>> dirty;
  std::vector<std::size_t> sizes;

  void resize(std::size_t bytes) {
    if (bytes < size) {
      std::fill(&cache[bytes], &cache[size], 0);
      touch(bytes, size);
    }
    sizes.push_back(size = bytes);
  }
  void write(std::size_t offset, Bytes bytes) {
    if (bytes.empty()) return;
    if (offset + bytes.size() > size) resize(offset + bytes.size());
    std::ranges::copy(bytes, &cache[offset]);
    touch(offset, offset + bytes.size());
  }
  void touch(std::size_t from, std::size_t to) {
    for (std::size_t index = from / sector_bytes; index * sector_bytes < to; ++index) {
      dirty[index].push_back(load<Sector>(&cache[index * sector_bytes]));
    }
  }
};

class FakeDisk::FakeFile final : public File, public Mapping {
 public:
  FakeFile(FakeDisk& disk, std::shared_ptr<Inode> inode) : disk_(disk), inode_(std::move(inode)) {}

  const std::uint8_t* data() const override { return inode_->cache.data(); }

  Result<void> write(std::uint64_t offset, Bytes bytes) override {
    const std::lock_guard lock(disk_.mutex_);
    auto entered = disk_.enter(true);
    const std::uint64_t growth = std::max<std::uint64_t>(offset + bytes.size(), inode_->size) - inode_->size;
    if (entered && growth > 0 && disk_.used_bytes() + growth > disk_.capacity_bytes) {
      entered = fail(Errc::disk_full, "No space left on device");
    }
    inode_->write(offset, entered ? bytes : bytes.first(disk_.random_.below(bytes.size())));
    return entered;
  }

  Result<void> truncate(std::uint64_t bytes) override {
    const std::lock_guard lock(disk_.mutex_);
    return disk_.enter(true).map([&] { inode_->resize(bytes); });
  }

  Result<void> sync() override {
    const std::lock_guard lock(disk_.mutex_);
    auto entered = disk_.enter(true);
    inode_->durable.resize(inode_->size);
    for (const auto& [index, states] : inode_->dirty) {
      if (entered || disk_.random_.percent(50)) put_sector(inode_->durable, index, states.back());
    }
    inode_->dirty.clear();
    inode_->sizes.clear();
    return entered;
  }

 private:
  FakeDisk& disk_;
  std::shared_ptr<Inode> inode_;
};

FakeDisk::FakeDisk(const Image& image, std::uint64_t seed) : random_(seed) {
  for (const auto& [path, bytes] : image) {
    const auto inode = names_[path] = std::make_shared<Inode>();
    std::ranges::copy(bytes, inode->cache.data());
    inode->size = bytes.size();
    inode->durable = bytes;
  }
  durable_names_ = names_;
}

void FakeDisk::NameChange::apply_to(Names& names) const {
  if (to.empty()) {
    if (const auto found = names.find(from); found != names.end() && found->second == inode) names.erase(found);
    return;
  }
  std::erase_if(names, [&](const auto& name) { return name.second == inode; });
  names[to] = inode;
}

FakeDisk::Image FakeDisk::after_power_cut(Random& random) const {
  const std::lock_guard lock(mutex_);
  // Some cuts keep nearly everything and some nearly nothing, since the rare survivor is what finds bugs.
  const double kept = std::array{0.0, 10.0, 50.0, 90.0, 100.0}[random.below(5)];
  const auto any_of = [&](const auto& states) {
    return random.percent(kept) ? states.back() : states[random.below(states.size())];
  };
  Names names = durable_names_;
  for (const NameChange& change : unsynced_names_) {
    if (random.percent(std::clamp(kept, 30.0, 90.0))) change.apply_to(names);
  }
  Image image;
  for (const auto& [path, inode] : names) {
    Buffer& file = image[path] = inode->durable;
    if (!inode->sizes.empty() && random.percent(std::max(kept, 50.0))) file.resize(any_of(inode->sizes));
    for (const auto& [index, states] : inode->dirty) {
      if (!random.percent(kept)) continue;
      const std::size_t tear = random.percent(10) ? random.below(sector_bytes) : 0;
      const bool front = tear > 0 && random.percent(50);
      put_sector(file, index, any_of(states), front ? 0 : tear, front ? tear : sector_bytes);
    }
  }
  return image;
}

FakeDisk::Image FakeDisk::cached() const {
  const std::lock_guard lock(mutex_);
  Image image;
  for (const auto& [path, inode] : names_) image[path].assign(inode->cache.data(), inode->cache.data() + inode->size);
  return image;
}

std::uint64_t FakeDisk::used_bytes() const {
  const std::lock_guard lock(mutex_);
  std::uint64_t bytes = 0;
  for (const auto& name : names_) bytes += name.second->size;
  return bytes;
}

void FakeDisk::overwrite(const Path& file, std::size_t offset, Bytes bytes) {
  const std::lock_guard lock(mutex_);
  names_.at(file)->write(offset, bytes);
}

Result<void> FakeDisk::enter(bool changes_the_disk) const {
  if (const auto code = before_call ? before_call(changes_the_disk) : std::nullopt)
    return fail(*code, "injected fault");
  return {};
}

Result<std::shared_ptr<FakeDisk::Inode>> FakeDisk::find(const Path& file, bool changes_the_disk) const {
  if (auto entered = enter(changes_the_disk); !entered) return fail(entered.error());
  const auto found = names_.find(file);
  if (found == names_.end()) return fail(Errc::not_found, file.string() + " does not exist");
  return found->second;
}

void FakeDisk::change_name(NameChange change) {
  change.apply_to(names_);
  unsynced_names_.push_back(std::move(change));
}

Result<void> FakeDisk::make_folder(const Path& /*folder*/) { return {}; }

Result<std::shared_ptr<void>> FakeDisk::lock(const Path& folder) {
  const std::lock_guard lock(mutex_);
  if (!locked_.insert(folder).second) return fail(Errc::conflict, "already open");
  return std::shared_ptr<void>(this, [this, folder](void*) {
    const std::lock_guard unlocking(mutex_);
    locked_.erase(folder);
  });
}

Result<std::vector<FileEntry>> FakeDisk::list(const Path& folder) {
  const std::lock_guard lock(mutex_);
  std::vector<FileEntry> files;
  for (const auto& [path, inode] : names_) {
    if (path.parent_path() == folder) files.push_back({path.filename(), inode->size});
  }
  return enter(false).map([&] { return files; });
}

Result<void> FakeDisk::sync_folder(const Path& /*folder*/) {
  const std::lock_guard lock(mutex_);
  return enter(true).map([&] {
    durable_names_ = names_;
    unsynced_names_.clear();
  });
}

Result<std::unique_ptr<File>> FakeDisk::open(const Path& file) {
  const std::lock_guard lock(mutex_);
  if (auto entered = enter(true); !entered) return fail(entered.error());
  if (!names_.contains(file)) change_name({{}, file, std::make_shared<Inode>()});
  return std::make_unique<FakeFile>(*this, names_[file]);
}

Result<std::unique_ptr<Mapping>> FakeDisk::map(const Path& file, std::size_t /*bytes*/) {
  const std::lock_guard lock(mutex_);
  return find(file, false).map([&](const auto& inode) -> std::unique_ptr<Mapping> {
    return std::make_unique<FakeFile>(*this, inode);
  });
}

Result<std::uint64_t> FakeDisk::size(const Path& file) {
  const std::lock_guard lock(mutex_);
  return find(file, false).map([](const auto& inode) { return std::uint64_t{inode->size}; });
}

Result<void> FakeDisk::rename(const Path& from, const Path& to) {
  const std::lock_guard lock(mutex_);
  return find(from, true).map([&](const auto& inode) { change_name({from, to, inode}); });
}

Result<void> FakeDisk::remove(const Path& file) {
  const std::lock_guard lock(mutex_);
  return find(file, true).map([&](const auto& inode) { change_name({file, {}, inode}); });
}

}  // namespace worldhold::store
