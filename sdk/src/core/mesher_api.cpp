#include <memory>

#include "mesh_job.hpp"
#include "worldhold.h"
#include "worldhold/mesh/mesher.hpp"
#include "worldhold/mesh/smooth_mesher.hpp"
#include "worldhold/voxel/codec.hpp"

namespace worldhold::sdk {

/// The chunks that were generated last, since each borders on 26 others.
class LandCache {
 public:
  /// False if this build cannot generate that terrain.
  bool use(Bytes terrain) {
    if (generator_ && text_of(terrain) == text_of(terrain_)) return true;
    const auto settings = from_bytes<TerrainSettings>(terrain);
    const auto generator = settings ? Generator::create(*settings) : fail(Errc::corrupt, "");
    if (!generator) return false;
    generator_ = *generator;
    terrain_.assign(terrain.begin(), terrain.end());
    entries_ = {};
    return true;
  }

  const Generator& generator() const { return *generator_; }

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
  Buffer terrain_;
  std::array<std::unique_ptr<Entry>, 256> entries_;
};

namespace {

void lay_over(BorderedChunk& chunk, Bytes overlay) {
  for (std::size_t i = 0; i < overlay.size() / sizeof(MaterialId); ++i) {
    const auto voxel = load<MaterialId>(overlay.data() + i * sizeof(MaterialId));
    chunk.voxels[i] = voxel == as_generated ? chunk.voxels[i] : voxel;
  }
}

bool gather_chunk(const MeshJob& job, LandCache& land, BorderedChunk& chunk) {
  if (!job.overlay.empty() && job.overlay.size() != sizeof chunk.voxels) return false;
  if (job.terrain.empty()) {
    // What a thin client has not been sent counts as opaque, so that no walls are drawn towards it.
    chunk.voxels.fill(as_generated);
  } else {
    chunk.assemble(job.node.at, [&](ChunkPos pos) { return land.at(pos); });
  }
  lay_over(chunk, job.overlay);
  return true;
}

bool gather_node(const MeshJob& job, const LandCache& land, BorderedChunk& chunk) {
  if (job.terrain.empty()) return false;
  land.generator().generate(job.node, chunk.voxels);
  if (job.overlay.empty()) return true;
  const auto overlay = std::make_unique<DenseChunk>();
  if (!decode_voxels(job.overlay, *overlay)) return false;
  // An edit at the side is taken to go on past it.
  VoxelBox{{-1, -1, -1}, {chunk_side, chunk_side, chunk_side}}.for_each([&](VoxelPos cell) {
    const auto inward = [](int along) { return std::clamp(along, 0, chunk_side - 1); };
    const MaterialId voxel = (*overlay)[index_in_chunk({inward(cell.x), inward(cell.y), inward(cell.z)})];
    if (voxel != as_generated) chunk.voxels[bordered_index(cell)] = voxel;
  });
  return true;
}

void append_vertices(const std::vector<Quad>& quads, std::vector<wh_vertex>& out) {
  const auto byte = [](auto value) { return static_cast<std::uint8_t>(value); };
  for (const Quad& quad : quads) {
    if (quad.material() == as_generated) continue;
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
  SmoothMesher smooth_mesher;
  std::vector<SmoothVertex> smooth_vertices;
};

wh_mesher* wh_mesher_create() { return new wh_mesher; }

void wh_mesher_destroy(wh_mesher* mesher) { delete mesher; }

bool wh_mesher_run(wh_mesher* mesher, const uint8_t* data, size_t size, wh_mesh* mesh) {
  static_assert(sizeof(SmoothVertex) == sizeof(wh_smooth_vertex));
  const auto job = from_bytes<sdk::MeshJob>({data, size});
  if (!job || !in_world(job->node) || (!job->terrain.empty() && !mesher->land.use(job->terrain))) return false;
  BorderedChunk& chunk = mesher->chunk;
  const bool distant = job->node.level > 0;
  if (!(distant ? sdk::gather_node(*job, mesher->land, chunk) : sdk::gather_chunk(*job, mesher->land, chunk)))
    return false;
  mesher->smooth_vertices.clear();
  if (job->smooth) {
    mesher->smooth_mesher.mesh(chunk, distant, mesher->smooth_vertices);
    take_out_ground(chunk);
  }
  if (distant) chunk.close_sides(job->opacities, job->node.at.y == -1);
  mesher->mesher.mesh(chunk, job->opacities, mesher->quads);

  const auto quads_in = [](const auto& vertices) { return static_cast<uint32_t>(vertices.size() / 4); };
  mesher->vertices.clear();
  sdk::append_vertices(mesher->quads.opaque, mesher->vertices);
  const uint32_t opaque = quads_in(mesher->vertices);
  sdk::append_vertices(mesher->quads.translucent, mesher->vertices);
  *mesh = {mesher->vertices.data(), opaque, quads_in(mesher->vertices) - opaque,
           reinterpret_cast<const wh_smooth_vertex*>(mesher->smooth_vertices.data()),
           quads_in(mesher->smooth_vertices)};
  return true;
}
