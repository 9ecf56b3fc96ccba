#include "pack_set.hpp"

#include <unistd.h>

namespace worldhold::packs {
namespace {

/// 12 GB make two hundred files, and every CDN caches files of this size.
constexpr std::size_t pack_bytes_max = 64 << 20;
constexpr std::size_t run_bytes_max = 4 << 20;

}  // namespace

PackSet::~PackSet() {
  if (kept_) return;
  for (const fs::path& path : paths_) unlink(path.c_str());
}

void PackSet::reuse(const assets::Blob& blob) {
  const std::lock_guard lock(mutex_);
  if (!by_hash_.insert(&blobs_.emplace_back(blob)).second) blobs_.pop_back();
}

bool PackSet::find(assets::Blob& blob) {
  const std::lock_guard lock(mutex_);
  const auto found = by_hash_.find(&blob);
  if (found != by_hash_.end()) blob = **found;
  return found != by_hash_.end();
}

Result<std::shared_ptr<PackSet::OpenPack>> PackSet::pack_with_room(Stream stream, std::size_t bytes) {
  std::shared_ptr<OpenPack>& pack = open_[static_cast<int>(stream)];
  if (pack && pack->size + bytes <= pack_bytes_max) return pack;
  // A random name is never used twice, even by a folder that starts over behind the same CDN.
  const std::uint64_t id = random_number();
  const fs::path path = out_ / assets::pack_path(id);
  auto file = open_file(path, O_WRONLY | O_CREAT | O_EXCL);
  if (!file) return fail(file.error());
  paths_.push_back(path);
  return pack = std::make_shared<OpenPack>(OpenPack{id, path, std::move(*file)});
}

Result<void> PackSet::store(BlobRun& run, Stream stream, bool share) {
  if (run.blobs.empty()) return {};
  std::unique_lock lock(mutex_);
  const auto room = pack_with_room(stream, run.bytes.size());
  if (!room) return fail(room.error());
  OpenPack& pack = **room;
  const std::uint32_t start = pack.size;
  std::uint32_t size = 0;
  for (assets::Blob* blob : run.blobs) {
    const std::uint32_t in_run = std::exchange(blob->offset, start + size);
    blob->pack = pack.id;
    // It may have turned up earlier in this run, or in another thread, since it was looked for.
    if (const auto [known, is_new] = by_hash_.insert(&blobs_.emplace_back(*blob)); !is_new) {
      blobs_.pop_back();
      if (share) {
        *blob = **known;
        continue;
      }
    }
    if (in_run != size) std::memmove(&run.bytes[size], &run.bytes[in_run], blob->stored_size);
    size += blob->stored_size;
  }
  pack.size += size;
  bytes_written_ += size;
  const std::uint32_t megabytes_before = start >> 20;
  const std::uint32_t megabytes = pack.size >> 20;
  lock.unlock();

  if (!write_at(pack.file.get(), Bytes(run.bytes).first(size), start)) return file_error("write", pack.path);
  // The disk gets going now, so that little is left for the final sync.
  if (megabytes > megabytes_before) {
    sync_file_range(pack.file.get(), off_t{megabytes_before} << 20, off_t{megabytes - megabytes_before} << 20,
                    SYNC_FILE_RANGE_WRITE);
  }
  run.blobs.clear();
  run.bytes.clear();
  return {};
}

Result<void> PackSet::sync() {
  for (const fs::path& path : paths_) {
    if (auto synced = sync_path(path); !synced) return synced;
  }
  return sync_path(out_ / "packs");
}

Result<void> BlobPacker::add(Bytes plain, assets::Blob& blob) {
  blob = {};
  if (plain.empty()) return {};
  if (plain.size() > assets::blob_bytes_max) return fail(Errc::too_large, "a part of the manifest is over 32 MiB");
  blob.hash = algorithms_.hash(plain);
  if (share_ && packs_.find(blob)) return {};
  blob.size = static_cast<std::uint32_t>(plain.size());
  blob.offset = static_cast<std::uint32_t>(run_.bytes.size());
  algorithms_.pack(plain, level_, run_.bytes);
  blob.stored_size = static_cast<std::uint32_t>(run_.bytes.size() - blob.offset);
  run_.blobs.push_back(&blob);
  return run_.bytes.size() < run_bytes_max ? Result<void>() : flush();
}

}  // namespace worldhold::packs
