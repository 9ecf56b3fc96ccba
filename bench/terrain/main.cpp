// terrain_bench smooth: the row for edited smooth chunks.
// terrain_bench chunks WORLD: the bytes of the stored chunks in view of the spawn.
// terrain_bench view URL: the bytes that a client is sent until it has drawn that view.
#include <zstd.h>

#include <cmath>
#include <thread>

#include "rows.hpp"
#include "worldhold.h"
#include "worldhold/base/hash_map.hpp"
#include "worldhold/testing/support.hpp"
#include "worldhold/voxel/brush.hpp"
#include "worldhold/voxel/codec.hpp"
#include "worldhold/world/world.hpp"

namespace worldhold::bench {
namespace {

using testing::must;

constexpr std::int32_t view_metres = 2048;

/// The smaller of the voxels as they lie in memory, and of their materials and densities apart.
std::size_t zstd_size(const DenseChunk& overlay) {
  Buffer planes(sizeof overlay), out(ZSTD_compressBound(sizeof overlay));
  for (std::size_t i = 0; i < overlay.size(); ++i) {
    planes[i] = static_cast<std::uint8_t>(overlay[i] >> 8);
    planes[chunk_volume + i] = static_cast<std::uint8_t>(overlay[i]);
  }
  const auto size = [&](const void* from) { return ZSTD_compress(out.data(), out.size(), from, sizeof overlay, 3); };
  return std::min(size(overlay.data()), size(planes.data()));
}

/// Diggers who wander from the surface, with brushes of every kind and size.
void measure_smooth() {
  struct Sculpted {
    DenseChunk voxels, overlay;
  };
  const Generator land = must(Generator::create({.kind = TerrainKind::smooth, .seed = 1, .shape = varied_land}));
  HashMap<ChunkPos, std::unique_ptr<Sculpted>> chunks;
  const auto chunk_at = [&](VoxelPos pos) -> Sculpted& {
    auto& chunk = chunks[chunk_of(pos)];
    if (chunk) return *chunk;
    chunk = std::make_unique<Sculpted>();
    land.generate(chunk_of(pos), chunk->voxels);
    chunk->overlay.fill(as_generated);
    return *chunk;
  };
  Random random(1);
  for (int digger = 0; digger < 60; ++digger) {
    const std::int32_t x = random.between(-900, 900), z = random.between(-900, 900);
    std::array<double, 3> at{1.0 * x, 1.0 * land.surface_height(x, z), 1.0 * z};
    const double radius = random.between(10, 40) / 10.0;
    double heading = digger;
    for (int stroke = 0, strokes = random.between(5, 200); stroke < strokes; ++stroke) {
      heading += random.between(-50, 50) / 100.0;
      at = {at[0] + std::cos(heading) * radius / 2, at[1] + random.between(-60, 45) / 100.0,
            at[2] + std::sin(heading) * radius / 2};
      const auto shape = random.percent(70)   ? Brush::Shape::sphere
                         : random.percent(50) ? Brush::Shape::box
                                              : Brush::Shape::smooth;
      const auto mode = random.percent(70)   ? Brush::Mode::dig
                        : random.percent(70) ? Brush::Mode::add
                                             : Brush::Mode::paint;
      const Brush brush = brush_at(shape, mode, at, radius, materials::sand);
      std::vector<std::pair<VoxelPos, MaterialId>> changes;
      const auto read = [&](VoxelPos pos) { return chunk_at(pos).voxels[index_in_chunk(pos)]; };
      sweep(brush, brush.bounds(), read,
            [&](VoxelPos pos, MaterialId, MaterialId after) { changes.emplace_back(pos, after); });
      for (const auto& [pos, after] : changes)
        chunk_at(pos).voxels[index_in_chunk(pos)] = chunk_at(pos).overlay[index_in_chunk(pos)] = after;
    }
  }
  double ours = 0, peer = 0, edited = 0;
  for (const auto& [pos, chunk] : chunks) {
    if (std::count(chunk->overlay.begin(), chunk->overlay.end(), as_generated) == chunk_volume) continue;
    Buffer bytes;
    encode_voxels(chunk->overlay, bytes);
    ours += static_cast<double>(bytes.size());
    peer += static_cast<double>(zstd_size(chunk->overlay));
    ++edited;
  }
  row("smooth-size", "bytes a chunk", ours / edited, peer / edited, "zstd 3", Better::less);
}

void count_chunks(const char* folder) {
  const auto world = must(World::open(folder, {.manual_seed = 1}));
  std::size_t bytes = 0;
  for (const ListedChunk& chunk : must(world->list_chunks(box_around<chunk_bits>(world->spawn(), view_metres)))) {
    if (distance_squared(voxels_of(chunk.pos), world->spawn()) > std::int64_t{view_metres} * view_metres) continue;
    const Buffer record = must(world->read_chunk(chunk.pos)).value();
    bytes += must(parse_record(record)).voxels.size();
  }
  fmt::print("{}\n", bytes);
}

void count_view(const char* url) {
  const wh_options options{.url = url, .name = "viewer", .secret = "a secret of some length"};
  wh_client* client = wh_connect(&options);
  wh_set_horizon(client, view_metres);
  wh_status status{};
  // Longer than the client takes to ask again.
  for (Stopwatch quiet; quiet.seconds() < 8 || !wh_land_complete(client);) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    wh_update(client);
    for (wh_mesh_job job; wh_next_mesh_job(client, 256, &job); quiet = Stopwatch()) wh_get_status(client, &status);
  }
  fmt::print("{}\n", status.bytes_received);
  wh_destroy(client);
}

}  // namespace
}  // namespace worldhold::bench

int main(int /*argc*/, char** argv) try {
  using namespace worldhold::bench;
  const std::string_view job = argv[1];
  job == "smooth" ? measure_smooth() : job == "chunks" ? count_chunks(argv[2]) : count_view(argv[2]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
