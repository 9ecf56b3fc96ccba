#pragma once

#include <list>
#include <memory>
#include <unordered_map>

#include "worldhold/assets/host.hpp"

namespace worldhold::assets {

using SharedBuffer = std::shared_ptr<const Buffer>;

/// The gate between stored bytes and their users: nothing passes it unchecked. It keeps recent parts of the manifest
/// in memory.
class BlobStore {
 public:
  explicit BlobStore(Host host) : host_(host) {}

  /// A damaged copy is dropped, and is absent.
  Presence read(const Blob& blob, Cache::Kind kind, Buffer& plain);
  Presence read_manifest(const Blob& blob, SharedBuffer& plain);
  bool in_memory(const Blob& blob) const { return recent_by_hash_.count(blob.hash) != 0; }

  /// Takes a download. Nothing: the bytes are wrong. Otherwise, whether the cache took them.
  [[nodiscard]] std::optional<Result<void>> accept(const Blob& blob, Cache::Kind kind, Bytes stored, Buffer& plain);

  Cache& cache() { return host_.cache; }

 private:
  void keep(const Hash& hash, SharedBuffer plain);

  Host host_;
  Buffer stored_;
  /// The most recently used first.
  std::list<std::pair<Hash, SharedBuffer>> recent_;
  std::unordered_map<Hash, decltype(recent_)::iterator, HashHasher> recent_by_hash_;
  std::size_t recent_bytes_ = 0;
};

}  // namespace worldhold::assets
