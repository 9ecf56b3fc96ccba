// Hashes of the land and of a walk over it, from one source for the native build and for WebAssembly.
#include <cstdio>
#include <cstdlib>

#include "worldhold/base/hash_map.hpp"
#include "worldhold/motion/step.hpp"
#include "worldhold/terrain/generator.hpp"
#include "worldhold/voxel/brush.hpp"

using namespace worldhold;

namespace {

class HashedLand final : public CollisionSource {
 public:
  explicit HashedLand(const TerrainSettings& settings) : generator(*Generator::create(settings)) {}

  const CollisionChunk* collision(ChunkPos pos) override {
    std::unique_ptr<CollisionChunk>& chunk = chunks_[pos];
    if (!chunk) {
      generator.generate(pos, *voxels_);
      const VoxelPos at = origin_of(pos);
      const Brush dent = brush_at(Brush::Shape::sphere, Brush::Mode::dig, {at.x + 9.3, at.y + 9.1, at.z + 9.7}, 5.2, 0);
      const auto read = [this](VoxelPos voxel) { return (*voxels_)[index_in_chunk(voxel)]; };
      sweep(dent, dent.bounds(), read, [this](VoxelPos, MaterialId, MaterialId after) { add(after); });
      for (const MaterialId voxel : *voxels_) add(voxel);
      chunk = std::make_unique<CollisionChunk>(*voxels_, MaterialTable());
    }
    return chunk.get();
  }

  void add(std::int64_t value) { hash = mix_bits(hash + static_cast<std::uint64_t>(value)); }

  const Generator generator;
  std::uint64_t hash = 0;

 private:
  std::unique_ptr<DenseChunk> voxels_ = std::make_unique<DenseChunk>();
  HashMap<ChunkPos, std::unique_ptr<CollisionChunk>> chunks_;
};

}  // namespace

#ifdef __wasm__
__attribute__((export_name("walk_hash")))
#endif
std::uint64_t
walk_hash(std::int32_t x, std::int32_t z, bool smooth) {
  HashedLand land({.kind = smooth ? TerrainKind::smooth : TerrainKind::hills, .seed = 7, .shape = varied_land});
  const auto distant = std::make_unique<BorderedVoxels>();
  for (NodePos node{0, chunk_of({x, 0, z})}; node.level < root_level;) {
    land.generator.generate(node = node.parent(), *distant);
    for (const MaterialId cell : *distant) land.add(cell);
  }
  const VoxelPos start{x, land.generator.surface_height(x, z), z};
  box_around<chunk_bits>(start, 100).for_each([&](ChunkPos pos) { land.collision(pos); });
  const Mover mover({.flight = true, .smooth = smooth});
  Random random(1);
  Body body{standing_in(start)};
  Input input;
  for (int tick = 0; tick < 5000; ++tick) {
    if (tick % 25 == 0) {
      input = {static_cast<std::int8_t>(random.next()),
               static_cast<std::int8_t>(random.next()),
               static_cast<std::uint8_t>(random.below(7)),
               {static_cast<std::uint16_t>(random.next())}};
    }
    land.add(mover.step(body, input, land) ? 1 : 0);
    for (const std::int64_t along : {body.feet.x, body.feet.y, body.feet.z}) land.add(along);
  }
  return land.hash >> 1;
}

#ifndef __wasm__
int main(int /*argc*/, char** argv) {
  std::printf("%lu\n", walk_hash(std::atoi(argv[1]), std::atoi(argv[2]), std::atoi(argv[3]) != 0));
}
#endif
