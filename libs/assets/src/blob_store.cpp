#include "blob_store.hpp"

namespace worldhold::assets {
namespace {

/// Has room for all the deltas at once, beside the pages that a walk reads ahead.
constexpr std::size_t recent_bytes_max = history_bytes_max + (1 << 20);

}  // namespace

Presence BlobStore::read(const Blob& blob, Cache::Kind kind, Buffer& plain) {
  if (blob.size == 0) {
    plain.clear();
    return Presence::here;
  }
  const Presence presence = host_.cache.get(blob.hash, kind, stored_);
  if (presence != Presence::here || unpack(host_.algorithms, blob, stored_, plain)) return presence;
  host_.cache.remove(blob.hash);
  return Presence::absent;
}

Presence BlobStore::read_manifest(const Blob& blob, SharedBuffer& plain) {
  if (const auto found = recent_by_hash_.find(blob.hash); found != recent_by_hash_.end()) {
    recent_.splice(recent_.begin(), recent_, found->second);
    plain = found->second->second;
    return Presence::here;
  }
  Buffer bytes;
  const Presence presence = read(blob, Cache::Kind::manifest, bytes);
  if (presence != Presence::here) return presence;
  plain = std::make_shared<const Buffer>(std::move(bytes));
  if (blob.size != 0) keep(blob.hash, plain);
  return presence;
}

std::optional<Result<void>> BlobStore::accept(const Blob& blob, Cache::Kind kind, Bytes stored, Buffer& plain) {
  if (!unpack(host_.algorithms, blob, stored, plain)) return std::nullopt;
  if (kind == Cache::Kind::manifest && !in_memory(blob)) keep(blob.hash, std::make_shared<const Buffer>(plain));
  return host_.cache.put(blob.hash, kind, stored);
}

void BlobStore::keep(const Hash& hash, SharedBuffer plain) {
  while (recent_bytes_ > recent_bytes_max) {
    recent_bytes_ -= recent_.back().second->size();
    recent_by_hash_.erase(recent_.back().first);
    recent_.pop_back();
  }
  recent_bytes_ += plain->size();
  recent_.emplace_front(hash, std::move(plain));
  recent_by_hash_.emplace(hash, recent_.begin());
}

}  // namespace worldhold::assets
