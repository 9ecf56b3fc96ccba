#include "folder.hpp"

#include "record.hpp"

namespace worldhold::store {

Result<void> Folder::status() const {
  if (ok()) return {};
  return fail(failure_);
}

void Folder::fail_with(const Error& error) {
  std::call_once(first_failure_, [&] {
    failure_ = {error.code == Errc::not_found ? Errc::io : error.code, error.message};
    failed_.store(true, std::memory_order_release);
  });
}

void Folder::keep(const Result<void>& outcome) {
  if (!outcome) fail_with(outcome.error());
}

std::shared_ptr<File> Folder::open(const std::string& name) {
  if (!ok()) return nullptr;
  auto file = disk_.open(path_ / name);
  names_changed_ = true;
  if (file) return std::move(*file);
  fail_with(file.error());
  return nullptr;
}

void Folder::write(File* file, std::uint64_t offset, Bytes bytes) {
  if (!ok()) return;
  keep(file->write(offset, bytes));
  counters_.written_bytes += bytes.size();
}

void Folder::truncate(File* file, std::uint64_t bytes) {
  if (ok()) keep(file->truncate(bytes));
}

void Folder::sync(File* file) {
  if (!ok()) return;
  keep(file->sync());
  ++counters_.syncs;
}

void Folder::rename(const std::string& from, const std::string& to) {
  if (ok()) keep(disk_.rename(path_ / from, path_ / to));
  names_changed_ = true;
}

void Folder::remove(const std::string& name) {
  if (!ok()) return;
  if (auto removed = disk_.remove(path_ / name); !removed && removed.error().code != Errc::not_found) keep(removed);
  names_changed_ = true;
}

void Folder::sync_names() {
  const std::lock_guard lock(names_mutex_);
  if (ok() && names_changed_.exchange(false)) keep(disk_.sync_folder(path_));
}

Result<Buffer> Folder::read(const std::string& name) const {
  const auto bytes = disk_.size(path_ / name);
  if (!bytes) return fail(bytes.error());
  const auto mapping = disk_.map(path_ / name, *bytes);
  if (!mapping) return fail(mapping.error());
  Buffer contents;
  if (copy_mapped({(*mapping)->data(), *bytes}, contents)) return contents;
  return fail(Errc::io, "cannot read " + (path_ / name).string());
}

}  // namespace worldhold::store
