#include "worldhold/mesh/bordered_chunk.hpp"

#include <memory>

#include "worldhold/voxel/lanes.hpp"

namespace worldhold {
namespace {

/// Copies a part as rows of 32 or, beside the chunk along x, as single voxels. Both are read by VoxelIndex.
template <class ReadVoxel, class ReadLanes>
void copy_part(ChunkPos offset, BorderedChunk& to, ReadVoxel read_voxel, ReadLanes read_lanes) {
  const auto first = [](int step) { return std::max(step * chunk_side, -1); };
  const auto last = [](int step) { return std::min(step * chunk_side + chunk_side - 1, chunk_side); };
  const int x = first(offset.x);
  VoxelBox{{x, first(offset.y), first(offset.z)}, {x, last(offset.y), last(offset.z)}}.for_each([&](VoxelPos start) {
    MaterialId* row = &to.voxels[BorderedChunk::index_of(start)];
    const VoxelIndex from = index_in_chunk(start);
    if (offset.x != 0) {
      *row = read_voxel(from);
    } else {
      for (int i = 0; i < chunk_side; i += voxel_lanes) save_lanes(row + i, read_lanes(from + i));
    }
  });
}

}  // namespace

void BorderedChunk::set_part(ChunkPos offset, const DenseChunk& chunk) {
  copy_part(
      offset, *this, [&](int index) { return chunk[index]; }, [&](int index) { return load_lanes(&chunk[index]); });
}

void BorderedChunk::set_part(ChunkPos offset, MaterialId everywhere) {
  copy_part(
      offset, *this, [=](int) { return everywhere; }, [=](int) { return VoxelLanes{} + everywhere; });
}

void BorderedChunk::set_part(ChunkPos offset, const Chunk& chunk) {
  if (const auto material = chunk.uniform()) return set_part(offset, *material);
  if (offset == ChunkPos{}) {
    const std::unique_ptr<DenseChunk> whole(new DenseChunk);  // make_unique would clear it first.
    chunk.unpack(*whole);
    return set_part(offset, *whole);
  }
  const auto read_voxel = [&](int index) { return chunk.get(static_cast<VoxelIndex>(index)); };
  copy_part(offset, *this, read_voxel, [&](int index) {
    VoxelLanes lanes{};
    for (int i = 0; i < voxel_lanes; ++i) lanes[i] = read_voxel(index + i);
    return lanes;
  });
}

void BorderedChunk::close_sides(std::span<const std::uint8_t> opacities, bool ends_at_sea_level) {
  const auto is_inside = [](int along) { return along >= 0 && along < chunk_side; };
  const auto inward = [](int along) { return std::clamp(along, 0, chunk_side - 1); };
  for (int y = -1; y <= chunk_side; ++y) {
    for (int z = -1; z <= chunk_side; ++z) {
      for (int x = -1; x <= chunk_side; x += is_inside(y) && is_inside(z) ? chunk_side + 1 : 1) {
        const MaterialId inner = voxels[index_of({inward(x), inward(y), inward(z)})];
        const bool is_opaque = inner >= opacities.size() || opacities[inner] == UINT8_MAX;
        voxels[index_of({x, y, z})] =
            is_opaque || (y == chunk_side && ends_at_sea_level) ? MaterialId{materials::air} : inner;
      }
    }
  }
}

}  // namespace worldhold
