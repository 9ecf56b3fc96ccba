#include <fmt/core.h>

#include "commands.hpp"
#include "json.hpp"
#include "world_link.hpp"
#include "worldhold/voxel/census.hpp"
#include "worldhold/voxel/codec.hpp"
#include "worldhold/world/chunk_batches.hpp"
#include "worldhold/world/world_reader.hpp"

namespace worldhold::app {
namespace {

Result<Census> take_census(WorldReader& reader, std::span<const ChunkPos> chunks) {
  struct Counter {
    Census census;
    DenseChunk voxels;
  };
  std::vector<Counter> counters(worker_count());
  ChunkBatches batches(counters.size(), [&](std::size_t worker, ChunkPos pos, Bytes encoded) {
    Counter& counter = counters[worker];
    return decode_voxels(encoded, counter.voxels).map([&] {
      if (reader.generator().is_smooth()) keep_materials_only(counter.voxels);
      counter.census.add(pos, counter.voxels);
    });
  });
  Census census;
  const auto count = [&](ChunkPos pos, const std::optional<ChunkRecord>& record) -> Result<void> {
    const auto only = record ? uniform_material(record->voxels) : as_generated;
    if (!only) return batches.add(pos, record->voxels);
    census.add(pos, reader.materials().material_of(*only));
    return {};
  };
  if (auto counted = reader.read_records(chunks, count).and_then([&] { return batches.finish(); }); !counted)
    return fail(counted.error());
  for (const Counter& counter : counters) census.add(counter.census);
  if (census.counts().size() <= reader.materials().size()) return census;
  return fail(Errc::corrupt, "a chunk holds an unknown material; `worldhold check` names it");
}

Result<void> gather_info(AdminLink& link, Json& info) {
  const auto world = call_for_json(link, {"GET", "/admin/world"});
  if (!world) return fail(world.error());
  auto reader = WorldReader::open(link);
  if (!reader) return fail(reader.error());
  const auto chunks = reader->stored_chunks();
  if (!chunks) return fail(chunks.error());
  return take_census(*reader, *chunks).map([&](const Census& census) {
    info = describe_census(census, reader->materials().all());
    info["chunks"] = chunks->size();
    info.update(*world);
  });
}

}  // namespace

void add_info(Command& root) {
  Command& command = root.subcommand("info", "Describe a world, and count the voxels that it stores");
  const auto& folder = command.argument("WORLD", "The world's folder");
  const auto& as_json = command.flag("--json", "Print one JSON object");
  command.action([&] {
    Json info;
    return with_world(folder, [&](AdminLink& link) { return gather_info(link, info); }).map([&] {
      if (as_json) return fmt::print("{}\n", info.dump());
      print_fields(info);
    });
  });
}

}  // namespace worldhold::app
