#include "scenery.hpp"

#include <mutex>

#include "worldhold/base/parallel.hpp"
#include "worldhold/voxel/codec.hpp"

namespace worldhold::formats {
namespace {

constexpr double scenery_chunks_max = 4'000'000;

/// One thread's reader, and what it has counted.
struct Surveyor {
  WorldReader reader;
  Census census;
  std::vector<DenseChunk> scratch{2};
};

/// Shares the chunks out among the cores, and gives the surveyors back.
Result<std::vector<Surveyor>> survey(const WorldReader& world, std::span<const ChunkPos> chunks,
                                     const std::function<Result<void>(Surveyor&, std::span<const ChunkPos>)>& read) {
  constexpr std::size_t share = 32;
  std::vector<Surveyor> surveyors(worker_count(), Surveyor{world});
  const auto read_share = [&](std::size_t worker, std::size_t job) {
    return read(surveyors[worker], chunks.subspan(job * share, std::min(share, chunks.size() - job * share)));
  };
  return run_in_parallel((chunks.size() + share - 1) / share, read_share).map([&] { return std::move(surveyors); });
}

/// Those that may hold anything but air.
Result<std::vector<ChunkPos>> chunks_to_read(WorldReader world, const ChunkBox& box) {
  auto chunks = world.stored_chunks(box);
  if (!chunks || world.generator().settings().kind == TerrainKind::empty) return chunks;
  if (volume_of(size_of({origin_of(box.min), voxels_of(box.max).max})) > scenery_chunks_max * chunk_volume) {
    return fail(Errc::too_large, "the box spans more than the limit of 4 million chunks: give a smaller --box");
  }
  const HashSet<ChunkPos> stored(chunks->begin(), chunks->end());
  box.for_each([&](ChunkPos pos) {
    if (!stored.contains(pos) && world.generator().uniform(pos) != materials::air) chunks->push_back(pos);
  });
  return chunks;
}

const DenseChunk& clipped(ChunkPos pos, const DenseChunk& voxels, const VoxelBox& box, DenseChunk& scratch) {
  const VoxelBox inside = overlap_of(box, voxels_of(pos));
  if (inside == voxels_of(pos)) return voxels;
  scratch.fill(materials::air);
  VoxelBox{inside.min, {inside.min.x, inside.max.y, inside.max.z}}.for_each([&](VoxelPos start) {
    std::copy_n(&voxels[index_in_chunk(start)], size_of(inside).x, &scratch[index_in_chunk(start)]);
  });
  return scratch;
}

}  // namespace

std::vector<MaterialId> Scenery::palette() const {
  const auto counts = census.counts();
  std::vector<MaterialId> ids{materials::air};
  for (std::size_t id = 0; id < counts.size(); ++id) {
    if (counts[id] != 0) ids.push_back(static_cast<MaterialId>(id));
  }
  std::stable_sort(ids.begin() + 1, ids.end(), [&](MaterialId a, MaterialId b) { return counts[a] > counts[b]; });
  return ids;
}

MaterialId Scenery::at(VoxelPos pos) const {
  const auto found = chunks.find(chunk_of(pos));
  return found == chunks.end() ? MaterialId{materials::air} : found->second.get(index_in_chunk(pos));
}

void Scenery::read_row(std::int32_t y, std::int32_t z, std::span<MaterialId> row) const {
  for (VoxelPos p{box.min.x, y, z}; !row.empty();) {
    const auto run = row.first(std::min<std::size_t>(row.size(), chunk_side - (p.x & (chunk_side - 1))));
    const auto found = chunks.find(chunk_of(p));
    if (const auto everywhere = found == chunks.end() ? MaterialId{materials::air} : found->second.uniform()) {
      std::fill(run.begin(), run.end(), *everywhere);
    } else {
      VoxelIndex index = index_in_chunk(p);
      for (MaterialId& voxel : run) voxel = found->second.get(index++);
    }
    p.x += static_cast<std::int32_t>(run.size());
    row = row.subspan(run.size());
  }
}

Result<Scenery> read_scenery(const WorldReader& world, const VoxelBox& box) {
  const auto chunks = chunks_to_read(world, chunks_of(box));
  if (!chunks) return fail(chunks.error());
  Scenery scenery{.box = box, .materials = world.materials().all()};
  std::mutex mutex;  // Guards the scenery.
  const auto read = survey(world, *chunks, [&](Surveyor& surveyor, std::span<const ChunkPos> some) {
    Census census;
    const auto keep = [&](ChunkPos pos, const DenseChunk& whole, Bytes encoded_data) -> Result<void> {
      const DenseChunk& voxels = clipped(pos, whole, box, surveyor.scratch[0]);
      census.add(pos, voxels);
      Chunk packed(voxels);
      auto data = decode_voxel_data(encoded_data);
      if (!data) return fail("chunk " + to_string(pos), data.error());
      const std::lock_guard lock(mutex);
      if (packed.uniform() != materials::air) scenery.chunks.emplace(pos, std::move(packed));
      for (VoxelDatum& datum : *data) {
        const VoxelPos place = voxel_at(pos, datum.index);
        if (box.contains(place) && datum.kind != DatumKind::covered) scenery.data.emplace_back(place, std::move(datum));
      }
      return {};
    };
    return surveyor.reader.read_voxels(some, keep).and_then([&]() -> Result<void> {
      const std::lock_guard lock(mutex);
      scenery.census.add(census);
      const MaterialTable& known = surveyor.reader.materials();
      if (known.size() > scenery.materials.size()) scenery.materials = known.all();
      if (census.counts().size() > known.size()) return fail(Errc::corrupt, "a chunk holds an unknown material");
      if (scenery.census.voxels() <= export_voxels_max) return {};
      return fail(Errc::too_large, "the box holds more than the limit of 250 million voxels: give a smaller --box");
    });
  });
  if (!read) return fail(read.error());
  std::sort(scenery.data.begin(), scenery.data.end(), [](const auto& a, const auto& b) {
    return std::tie(a.first.y, a.first.z, a.first.x) < std::tie(b.first.y, b.first.z, b.first.x);
  });
  return scenery;
}

Result<std::optional<VoxelBox>> stored_box(const WorldReader& world) {
  const auto chunks = WorldReader(world).stored_chunks();
  if (!chunks) return fail(chunks.error());
  const auto surveyors = survey(world, *chunks, [&](Surveyor& surveyor, std::span<const ChunkPos> some) {
    return surveyor.reader.read_records(some, [&](ChunkPos pos, const auto& record) -> Result<void> {
      const std::optional<VoxelBox>& so_far = surveyor.census.box();
      if (!record || (so_far && overlap_of(*so_far, voxels_of(pos)) == voxels_of(pos))) return {};
      DenseChunk &overlay = surveyor.scratch[0], &land = surveyor.scratch[1];
      if (auto decoded = decode_voxels(record->voxels, overlay); !decoded) {
        return fail("chunk " + to_string(pos), decoded.error());
      }
      world.generator().generate(pos, land);
      if (world.generator().is_smooth()) {
        keep_materials_only(overlay);
        keep_materials_only(land);
      }
      for (int i = 0; i < chunk_volume; ++i) overlay[i] = overlay[i] == materials::air ? land[i] : overlay[i];
      surveyor.census.add(pos, overlay);
      return {};
    });
  });
  if (!surveyors) return fail(surveyors.error());
  Census all;
  for (const Surveyor& surveyor : *surveyors) all.add(surveyor.census);
  return all.box();
}

}  // namespace worldhold::formats
