#pragma once

#include <functional>

#include "worldhold/model/record.hpp"

// Patches as they travel to the admin API, and as they lie in a stage.
namespace worldhold::world {

/// Senders pass a batch on once it has this much.
inline constexpr std::size_t patch_batch_bytes = 1 << 20;

struct PatchView {
  ChunkPos pos;
  Bytes voxels, data;
};
using VisitPatch = std::function<Result<void>(const PatchView&)>;

inline void write_patch(const PatchView& patch, Buffer& batch) {
  ByteWriter writer(batch);
  write_pos(writer, patch.pos);
  writer.sized(patch.voxels);
  writer.sized(patch.data);
}

[[nodiscard]] inline Result<void> for_each_patch(Bytes batch, const VisitPatch& visit) {
  for (ByteReader reader(batch); !reader.finished();) {
    const PatchView patch{read_pos<ChunkPos>(reader), reader.sized(), reader.sized()};
    if (!reader.ok()) return fail(Errc::invalid_argument, "a patch is cut short, or lies outside the world");
    if (auto visited = visit(patch); !visited) return visited;
  }
  return {};
}

}  // namespace worldhold::world
