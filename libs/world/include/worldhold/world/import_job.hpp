#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "worldhold/voxel/chunk_record.hpp"
#include "worldhold/voxel/material.hpp"
#include "worldhold/world/admin.hpp"

namespace worldhold {

/// Brings patches into a world, all or nothing: they are staged on its disk, and nobody sees them before publish().
/// It holds a few megabytes at most. One thread at a time; `link` outlives it.
class ImportJob {
 public:
  explicit ImportJob(AdminLink& link) : link_(link) {}
  ImportJob(const ImportJob&) = delete;
  ImportJob& operator=(const ImportJob&) = delete;
  /// Drops what was not published.
  ~ImportJob();

  /// A chunk may be patched more than once; later patches lie on top.
  [[nodiscard]] Result<void> add(const ChunkPatch& patch);
  /// `materials[i]` is what the id i stands for in the patches; the names all differ. A name that the world has keeps
  /// its traits, unless its id is in `restyled`; a running server takes those up at its next start.
  /// On success the import is durable, and the chunk store holds it.
  [[nodiscard]] Result<void> publish(std::span<const Material> materials, std::span<const MaterialId> restyled = {});

 private:
  [[nodiscard]] Result<void> send_batch();

  AdminLink& link_;
  std::string stage_;  // Empty before the first batch and after publishing.
  Buffer batch_;
};

}  // namespace worldhold
