#include "chunk_loader.hpp"
#include "worldhold/voxel/codec.hpp"

namespace worldhold::world {

void ChunkLoader::load() {
  const std::lock_guard lock(mutex_);
  requests.collect(wanted_);
  // After the requests, so that these include all that were defined before any of them was made.
  std::vector<Material> materials;
  new_materials.collect(materials);
  for (Material& material : materials) ensure(materials_.add(std::move(material)).has_value(), "the material is valid");
  std::vector<ChunkPos> chunks(wanted_.size());
  std::transform(wanted_.begin(), wanted_.end(), chunks.begin(),
                 [](const ChunkRequest& request) { return request.pos; });
  auto next = wanted_.begin();
  static_cast<void>(shelf_.read(chunks, [&](ChunkPos pos, const Result<Bytes>& bytes) {
    LoadedChunk chunk{*next++};
    const auto made = bytes.and_then(parse_stored).and_then([&](const auto& stored) { return make(chunk, stored); });
    chunk.damaged = !made;
    if (!made && reported_.insert(pos).second)
      environment_.log("cannot load " + chunk_error(pos, made.error()).value().message);
    answers.post_one(std::move(chunk));
    return true;
  }));
  wanted_.erase(wanted_.begin(), next);
}

Result<void> ChunkLoader::make(LoadedChunk& chunk, const std::optional<ChunkRecord>& stored) {
  const ChunkRequest& request = chunk.request;
  if (stored) chunk.version = stored->version;
  if (chunk.version == request.known) return {};
  if (const std::optional<MaterialId> only = overlays_.plainly_uniform(request.pos, stored)) {
    chunk.collision = CollisionChunk(materials_.traits(*only), materials_.density(*only));
    if (request.with_voxels) chunk.voxels = std::make_unique<Chunk>(*only);
    chunk.touched = VoxelMask(stored && uniform_material(stored->voxels) != as_generated);
    return {};
  }
  return overlays_.visible(request.pos, stored).map([&](const DenseChunk* voxels) {
    chunk.collision = CollisionChunk(*voxels, materials_);
    if (request.with_voxels) chunk.voxels = std::make_unique<Chunk>(*voxels);
    if (request.with_voxels && stored) chunk.touched = overlays_.last_touched();
  });
}

}  // namespace worldhold::world
