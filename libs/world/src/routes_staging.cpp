#include <fmt/core.h>

#include <numeric>

#include "routes.hpp"
#include "spelling.hpp"
#include "worldhold/voxel/codec.hpp"
#include "worldhold/voxel/voxel_data.hpp"
#include "worldhold/world/positions.hpp"

namespace worldhold::world {
namespace {

constexpr double fill_chunks_max = 2'000'000;

/// Finds all that could stop the patches from being laid, while it is still possible to refuse them.
Result<std::optional<ChunkBox>> inspect_stage(const Services& world, std::uint64_t stage, std::size_t materials,
                                              std::vector<LockId>& locks) {
  std::vector<MaterialId> ids(materials);
  std::iota(ids.begin(), ids.end(), 0);
  std::optional<ChunkBox> box;
  std::uintmax_t bytes = 0;
  Buffer scratch;
  const auto inspected = world.storage.stages().read(stage, [&](const PatchView& patch) -> Result<void> {
    box = box.value_or(ChunkBox{patch.pos, patch.pos}).with(patch.pos);
    bytes += patch.voxels.size() + patch.data.size();
    scratch.clear();
    const auto sound =
        renumber_materials(patch.voxels, ids, scratch).and_then([&] { return decode_voxel_data(patch.data); });
    if (!sound)
      return chunk_error(patch.pos, {Errc::invalid_argument, "its patch is unsound: " + sound.error().message});
    if (!world.databases.local) {
      locks.push_back(lock_of(patch.pos));
      return {};
    }
    const auto stored = read_record(world.databases.local->store(), patch.pos, scratch);
    if (!stored) return chunk_error(patch.pos, stored.error());
    if (patch.voxels.size() + patch.data.size() + (*stored ? (*stored)->data.size() : 0) > store::value_bytes_max / 2) {
      return chunk_error(patch.pos, {Errc::too_large, "its voxels would carry more than 8 MB, compressed"});
    }
    return {};
  });
  if (!inspected) return fail(inspected.error());
  std::error_code unknown;
  if (std::filesystem::space(world.folder.path, unknown).available < bytes) {
    return fail(Errc::disk_full, fmt::format("the disk is too full: this needs {} more bytes", bytes));
  }
  return box;
}

/// No other server could replay a stage from this one's disk. So it goes straight into the database, in one
/// transaction.
Result<std::vector<MaterialId>> publish_in_cluster(const Services& world, std::uint64_t stage, Cause cause,
                                                   std::span<const Material> materials, VoxelBox box,
                                                   std::vector<LockId> locks) {
  std::sort(locks.begin(), locks.end());
  locks.erase(std::unique(locks.begin(), locks.end()), locks.end());
  auto ids = world.membership->define(materials);
  const auto lay = [&] {
    const Publication publication{stage, cause, box, *ids};
    ChunkProjection& chunks = world.storage.chunks();
    return chunks.remember(publication, 0, now_ms(world)).and_then([&] {
      return world.databases.shared->write_directly(
          [&](ChunkWriter& writer) { return chunks.lay(writer, publication); });
    });
  };
  const auto laid = ids ? with_locks(world, std::move(locks), chunks_of(box), lay) : fail(ids.error());
  world.storage.stages().remove(stage);
  return laid.map([&] { return std::move(*ids); });
}

Result<std::vector<MaterialId>> publish_stage(const Services& world, std::uint64_t stage, Cause cause,
                                              std::span<const Material> materials,
                                              std::optional<VoxelBox> exact_box = {}) {
  Storage& storage = world.storage;
  if (const auto sealed = storage.stages().seal(stage); !sealed) return fail(sealed.error());
  std::vector<LockId> locks;
  const auto inspected = inspect_stage(world, stage, materials.size(), locks);
  const ChunkBox chunks = inspected.value_or(std::nullopt).value_or(ChunkBox());
  const VoxelBox box = exact_box.value_or(VoxelBox{origin_of(chunks.min), voxels_of(chunks.max).max});
  if (inspected && world.membership != nullptr)
    return publish_in_cluster(world, stage, cause, materials, box, std::move(locks));
  const auto published = inspected.and_then([&](const auto&) {
    return world.host.turn([&](Simulation& simulation) { return simulation.publish(stage, cause, box, materials); });
  });
  if (!published) {
    storage.stages().remove(stage);
    return fail(published.error());
  }
  const auto stored = storage.commit().and_then([&] { return storage.write_chunks(); });
  if (stored || storage.progress().chunks_stored >= published->record) return published->ids;
  return fail("the change is not stored yet, and may still be once storage works again", stored.error());
}

Result<Material> material_named(const Services& world, const std::string& typed) {
  const std::string lower = lower_case(typed);
  if (colour_in_name(lower)) return Material{lower, default_traits(lower)};
  const auto known = world.host.look([&](const Simulation& simulation) -> std::optional<Material> {
    const MaterialTable& table = simulation.materials();
    const auto id = table.find(typed) ? table.find(typed) : table.find(lower);
    return id ? std::optional(table[*id]) : std::nullopt;
  });
  if (known) return *known;
  const auto all = world.host.look([](const Simulation& simulation) { return simulation.materials().all(); });
  std::vector<std::string_view> names(all.size());
  std::transform(all.begin(), all.end(), names.begin(),
                 [](const Material& each) -> std::string_view { return each.name; });
  return fail(Errc::invalid_argument,
              fmt::format("this world has no material '{:.80}'; the nearest is '{}', and any '#rrggbb' will do", typed,
                          nearest_name(typed, names)));
}

/// The patches of a box of material 0. It cuts its chunks into at most 27 shapes, and each is encoded once.
class BoxPatches {
 public:
  explicit BoxPatches(const VoxelBox& box) : box_(box) {}

  Bytes of(ChunkPos chunk) {
    const VoxelPos origin = origin_of(chunk);
    const auto inside = [&](VoxelPos corner) {
      const VoxelPos local = corner - origin;
      const auto axis = [](std::int32_t value) { return std::clamp(value, 0, chunk_side - 1); };
      return VoxelPos{axis(local.x), axis(local.y), axis(local.z)};
    };
    const VoxelBox part{inside(box_.min), inside(box_.max)};
    Buffer& encoded = shapes_[{index_in_chunk(part.min), index_in_chunk(part.max)}];
    if (encoded.empty()) {
      const auto voxels = std::make_unique<DenseChunk>();
      voxels->fill(as_generated);
      part.for_each([&](VoxelPos pos) { (*voxels)[index_in_chunk(pos)] = 0; });
      encode_voxels(*voxels, encoded);
    }
    return encoded;
  }

 private:
  const VoxelBox box_;
  std::map<std::pair<VoxelIndex, VoxelIndex>, Buffer> shapes_;
};

Result<void> stage_box(Stages& stages, std::uint64_t stage, const VoxelBox& box) {
  BoxPatches patches(box);
  Buffer batch;
  Result<void> staged;
  chunks_of(box).for_each([&](ChunkPos chunk) {
    write_patch({chunk, patches.of(chunk)}, batch);
    if (batch.size() < patch_batch_bytes) return;
    if (staged) staged = stages.add(stage, batch);
    batch.clear();
  });
  return staged.and_then([&] { return stages.add(stage, batch); });
}

template <int Bits>
double volume_of(const GridBox<Bits>& box) {
  const GridPos<Bits> gap = box.max - box.min;
  return (gap.x + 1.0) * (gap.y + 1.0) * (gap.z + 1.0);
}

}  // namespace

Reply post_stage(const Services& world, const AdminRequest&) {
  return world.storage.stages().begin().map(
      [](std::uint64_t stage) { return AdminResponse{.body = std::to_string(stage)}; });
}

Reply post_patches(const Services& world, const AdminRequest& request) {
  return number_parameter(request, "stage")
      .and_then([&](std::uint64_t stage) { return world.storage.stages().add(stage, bytes_of(request.body)); })
      .map(empty_reply);
}

Reply delete_stage(const Services& world, const AdminRequest& request) {
  return number_parameter(request, "stage").map([&](std::uint64_t stage) {
    world.storage.stages().drop(stage);
    return empty_reply();
  });
}

Reply post_publish(const Services& world, const AdminRequest& request) {
  const auto stage = number_parameter(request, "stage");
  if (!stage) return fail(stage.error());
  ByteReader reader(bytes_of(request.body));
  std::vector<Material> materials(reader.varint(as_generated));
  for (Material& material : materials) material = read_material(reader);
  std::vector<std::pair<MaterialId, MaterialTraits>> restyled;
  while (!reader.rest().empty() && !materials.empty()) {
    const auto id = static_cast<MaterialId>(reader.varint(materials.size() - 1));
    restyled.emplace_back(id, materials[id].traits);
  }
  if (!reader.finished()) return fail(Errc::invalid_argument, "the list of materials is unsound, or has over 65,535");
  return publish_stage(world, *stage, Cause::import, materials)
      .and_then([&](const std::vector<MaterialId>& ids) {
        for (auto& change : restyled) change.first = ids[change.first];
        return world.databases.catalog.restyle(restyled);
      })
      .map(empty_reply);
}

Reply post_fill(const Services& world, const AdminRequest& request) {
  const auto box = parameter(request, "box").and_then(parse_box);
  if (!box) return fail(box.error());
  const auto material =
      parameter(request, "material").and_then([&](const std::string& name) { return material_named(world, name); });
  if (!material) return fail(material.error());
  if (const double chunks = volume_of(chunks_of(*box)); chunks > fill_chunks_max) {
    return fail(Errc::too_large,
                fmt::format("that box touches {:.0f} chunks of 32 x 32 x 32 voxels, and one fill takes "
                            "{:.0f} at most",
                            chunks, fill_chunks_max));
  }
  const auto stage = world.storage.stages().begin();
  if (!stage) return fail(stage.error());
  return stage_box(world.storage.stages(), *stage, *box)
      .and_then([&] {
        return publish_stage(world, *stage, Cause::fill, {&*material, 1}, *box);
      })
      .map([&](const auto&) { return AdminResponse{.body = fmt::format(R"({{"voxels":{:.0f}}})", volume_of(*box))}; });
}

}  // namespace worldhold::world
