#include "chunk_loader.hpp"
#include "worldhold/voxel/codec.hpp"

namespace worldhold::world {

void ChunkLoader::load() {
  const std::lock_guard lock(mutex_);
  std::vector<ChunkRequest> wanted;
  requests.collect(wanted);
  // After the requests, so that these include all that were defined before any of them was made.
  std::vector<Material> materials;
  new_materials.collect(materials);
  for (Material& material : materials) ensure(materials_.add(std::move(material)).has_value(), "the material is valid");
  for (const ChunkRequest& request : wanted) {
    LoadedChunk chunk{request};
    const auto made = make(chunk);
    chunk.damaged = !made;
    if (!made && reported_.insert(request.pos).second) {
      environment_.log("cannot load " + chunk_error(request.pos, made.error()).value().message);
    }
    answers.post_one(std::move(chunk));
  }
}

Result<void> ChunkLoader::make(LoadedChunk& chunk) {
  const ChunkRequest& request = chunk.request;
  const auto stored = read_record(store_, request.pos, bytes_);
  if (!stored) return fail(stored.error());
  if (*stored) chunk.version = (*stored)->version;
  if (const std::optional<MaterialId> only = overlays_.plainly_uniform(request.pos, *stored)) {
    chunk.collision = CollisionChunk(materials_.traits(*only));
    if (request.with_voxels) chunk.voxels = std::make_unique<Chunk>(*only);
    chunk.touched = VoxelMask(*stored && uniform_material((*stored)->voxels) != as_generated);
    return {};
  }
  return overlays_.visible(request.pos, *stored).map([&](const DenseChunk* voxels) {
    chunk.collision = CollisionChunk(*voxels, materials_);
    if (request.with_voxels) chunk.voxels = std::make_unique<Chunk>(*voxels);
    if (request.with_voxels && *stored) chunk.touched = overlays_.last_touched();
  });
}

}  // namespace worldhold::world
