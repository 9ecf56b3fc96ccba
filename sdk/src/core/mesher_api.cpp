#include <memory>

#include "mesh_job.hpp"
#include "worldhold.h"
#include "worldhold/mesh/mesher.hpp"

namespace worldhold::sdk {

/// The chunks that were generated last, since each borders on 26 others.
class LandCache {
 public:
  /// False if this build cannot generate that terrain.
  bool use(const TerrainSettings& terrain) {
    if (generator_ && generator_->settings() == terrain) return true;
    const auto generator = Generator::create(terrain);
    if (!generator) return false;
    generator_ = *generator;
    entries_ = {};
    return true;
  }

  /// Null outside the world.
  const DenseChunk* at(ChunkPos pos) {
    if (!in_world(pos)) return nullptr;
    auto& entry = entries_[(pos.x & 7) | (pos.z & 7) << 3 | (pos.y & 3) << 6];
    if (entry && entry->pos == pos) return &entry->voxels;
    if (!entry) entry = std::make_unique<Entry>();
    entry->pos = pos;
    generator_->generate(pos, entry->voxels);
    return &entry->voxels;
  }

 private:
  struct Entry {
    ChunkPos pos;
    DenseChunk voxels;
  };

  std::optional<Generator> generator_;
  std::array<std::unique_ptr<Entry>, 256> entries_;
};

namespace {

void lay_over(BorderedChunk& chunk, Bytes overlay) {
  for (std::size_t i = 0; i < overlay.size() / sizeof(MaterialId); ++i) {
    const auto voxel = load<MaterialId>(overlay.data() + i * sizeof(MaterialId));
    chunk.voxels[i] = voxel == as_generated ? chunk.voxels[i] : voxel;
  }
}

void append_vertices(const std::vector<Quad>& quads, std::vector<wh_vertex>& out) {
  const auto byte = [](auto value) { return static_cast<std::uint8_t>(value); };
  for (const Quad& quad : quads) {
    const auto corners = quad.corners();
    for (std::size_t i = 0; i < corners.size(); ++i) {
      const VoxelPos at = corners[i].position;
      const VoxelPos opposite = corners[i ^ 2].position;
      const int far_side = int{at.x > opposite.x} | int{at.y > opposite.y} << 1 | int{at.z > opposite.z} << 2;
      out.push_back({byte(at.x), byte(at.y), byte(at.z), byte(quad.face()), quad.material(), byte(corners[i].occlusion),
                     byte(far_side)});
    }
  }
}

}  // namespace
}  // namespace worldhold::sdk

using namespace worldhold;

struct wh_mesher {
  sdk::LandCache land;
  BorderedChunk chunk;
  Mesher mesher;
  ChunkMesh quads;
  std::vector<wh_vertex> vertices;
};

wh_mesher* wh_mesher_create() { return new wh_mesher; }

void wh_mesher_destroy(wh_mesher* mesher) { delete mesher; }

bool wh_mesher_run(wh_mesher* mesher, const uint8_t* data, size_t size, wh_mesh* mesh) {
  const auto job = sdk::decode_job({data, size});
  if (!job || (job->terrain && !mesher->land.use(*job->terrain))) return false;
  if (job->terrain) {
    mesher->chunk.assemble(job->pos, [mesher](ChunkPos pos) { return mesher->land.at(pos); });
  } else {
    // What a thin client has not been sent counts as opaque, so that no walls are drawn towards it.
    mesher->chunk.voxels.fill(as_generated);
  }
  sdk::lay_over(mesher->chunk, job->overlay);
  mesher->mesher.mesh(mesher->chunk, job->opacities, mesher->quads);

  const auto& [opaque, translucent] = mesher->quads;
  mesher->vertices.clear();
  sdk::append_vertices(opaque, mesher->vertices);
  sdk::append_vertices(translucent, mesher->vertices);
  *mesh = {mesher->vertices.data(), static_cast<uint32_t>(opaque.size()), static_cast<uint32_t>(translucent.size())};
  return true;
}
