#include "mesh_job.hpp"

#include "worldhold/mesh/bordered_chunk.hpp"

namespace worldhold::sdk {

void encode_job(const MeshJob& job, Buffer& out) {
  out.clear();
  ByteWriter writer(out);
  writer.fixed(job.pos);
  writer.varint(job.terrain ? 1 : 0);
  if (job.terrain) {
    writer.fixed(job.terrain->version);
    writer.fixed(job.terrain->kind);
    writer.fixed(job.terrain->seed);
  }
  writer.sized(job.opacities);
  writer.sized(job.overlay);
}

std::optional<MeshJob> decode_job(Bytes bytes) {
  ByteReader in(bytes);
  MeshJob job{.pos = in.fixed<ChunkPos>()};
  if (in.varint(1) == 1) job.terrain = {in.fixed<std::uint16_t>(), in.fixed<TerrainKind>(), in.fixed<std::uint64_t>()};
  job.opacities = in.sized();
  job.overlay = in.sized();
  const bool overlay_fits = job.overlay.empty() || job.overlay.size() == sizeof(BorderedChunk::voxels);
  return in.finished() && in_world(job.pos) && overlay_fits ? std::optional(job) : std::nullopt;
}

}  // namespace worldhold::sdk
