#include <fmt/core.h>

#include <deque>

#include "routes.hpp"
#include "worldhold/voxel/voxel_data.hpp"
#include "worldhold/world/chunk_batches.hpp"
#include "worldhold/world/positions.hpp"

namespace worldhold::world {
namespace {

constexpr std::size_t reply_bytes_goal = 4 << 20;

std::size_t material_count(const Services& world) {
  return world.host.look([](const Simulation& simulation) { return simulation.materials().size(); });
}

Result<void> check_record(Bytes bytes, std::size_t materials, bool smooth, Overlays& overlays) {
  const auto record = parse_record(bytes);
  if (!record) return fail(record.error());
  if (const auto data = decode_voxel_data(record->data); !data) return fail(data.error());
  return overlays.touched(*record).and_then([&](const DenseChunk* voxels) -> Result<void> {
    MaterialId needed = 0;  // as_generated wraps around to 0.
    for (const MaterialId id : *voxels)
      needed = std::max(needed, static_cast<MaterialId>((smooth ? base_material(id) : id) + 1));
    if (needed <= materials) return {};
    return fail(Errc::corrupt, fmt::format("it holds material {}, which the world does not have", needed - 1));
  });
}

}  // namespace

Reply get_materials(const Services& world, const AdminRequest& request) {
  return number_parameter(request, "from").map([&](std::uint64_t from) {
    Buffer bytes;
    ByteWriter writer(bytes);
    world.host.look([&](const Simulation& simulation) {
      const std::vector<Material>& all = simulation.materials().all();
      for (std::size_t id = from; id < all.size(); ++id) write_material(writer, all[id]);
    });
    return binary_reply(bytes);
  });
}

Reply get_chunks(const Services& world, const AdminRequest& request) {
  return parameter(request, "box")
      .and_then(parse_box)
      .and_then([&](const VoxelBox& box) {
        return catch_up_cluster(world).and_then([&] { return world.storage.chunks().list(chunks_of(box)); });
      })
      .map([](const std::vector<ChunkPos>& chunks) {
        Buffer bytes;
        ByteWriter writer(bytes);
        for (const ChunkPos pos : chunks) write_pos(writer, pos);
        return binary_reply(bytes);
      });
}

Reply post_chunks_read(const Services& world, const AdminRequest& request) {
  std::vector<ChunkPos> chunks;
  for (ByteReader reader(bytes_of(request.body)); !reader.finished();) {
    chunks.push_back(read_pos<ChunkPos>(reader));
    if (!reader.ok()) return fail(Errc::invalid_argument, "a chunk's position is cut short, or lies outside the world");
  }
  Buffer bytes(sizeof(std::uint32_t));
  const auto append = [&](Bytes record) {
    ByteWriter(bytes).sized(record);
    return bytes.size() < reply_bytes_goal;
  };
  return catch_up_cluster(world).and_then([&] { return world.storage.chunks().read(chunks, append); }).map([&] {
    save(bytes.data(), static_cast<std::uint32_t>(material_count(world)));
    return binary_reply(bytes);
  });
}

store::Report check_world(const Services& world) {
  const Result<void> written = world.storage.write_chunks().and_then([&] { return catch_up_cluster(world); });
  LocalShelf* local = world.databases.local.get();
  store::Report report = local != nullptr ? local->store().check() : store::Report();
  const auto note = [&](const Result<void>& result) {
    if (!result) report.faults.push_back(result.error().message);
  };
  note(written);
  const std::optional<store::Snapshot> snapshot =
      local != nullptr ? std::optional(local->store().snapshot()) : std::nullopt;
  const std::size_t materials = material_count(world);
  // A server's cores are for its players.
  const std::size_t workers = world.environment.options().opener == Opener::server ? 1 : worker_count();
  std::deque<Overlays> overlays;
  while (overlays.size() < workers) overlays.emplace_back(world.generator);
  std::mutex reporting;
  // By place, so that the report does not depend on which worker came first.
  std::map<std::array<std::int32_t, 3>, Error> unsound;
  ChunkBatches batches(workers, [&](std::size_t worker, ChunkPos pos, Bytes bytes) {
    const auto sound = check_record(bytes, materials, world.generator.is_smooth(), overlays[worker]);
    const std::lock_guard lock(reporting);
    report.sound_chunks += snapshot ? 0 : 1;
    if (!sound) unsound.emplace(std::array{pos.x, pos.y, pos.z}, sound.error());
    return Result<void>();
  });
  const auto check = [&](ChunkPos pos, Bytes bytes) { return batches.add(pos, bytes).has_value(); };
  const auto visited = snapshot ? snapshot->values(store::everywhere, check)
                                : read_all(world.databases.shelf(), [&](ChunkPos pos, const Result<Bytes>& bytes) {
                                    return check(pos, *bytes);
                                  });
  note(batches.finish());
  for (const auto& [place, error] : unsound)
    note(chunk_error(report.damaged_chunks.emplace_back(ChunkPos{place[0], place[1], place[2]}), error));
  report.sound_chunks -= unsound.size();
  if (report.faults.empty()) note(visited);
  note(world.databases.journal->check());
  note(world.databases.connections.journal->check());
  note(world.databases.connections.home->check());
  note(world.databases.connections.history->check());
  note(world.databases.history->scan({}, [](const history::Event&) {}));
  return report;
}

}  // namespace worldhold::world
