#include "worldhold/world/import_job.hpp"

#include "patches.hpp"

namespace worldhold {

ImportJob::~ImportJob() {
  // If this fails, the server drops the stage by itself later.
  if (!stage_.empty()) (void)link_.call({"DELETE", "/admin/stages", {{"stage", stage_}}});
}

Result<void> ImportJob::add(const ChunkPatch& patch) {
  if (!in_world(patch.pos)) return fail(Errc::invalid_argument, "part of the import lies outside the world");
  world::write_patch({patch.pos, patch.voxels, patch.data}, batch_);
  return batch_.size() < world::patch_batch_bytes ? Result<void>() : send_batch();
}

Result<void> ImportJob::send_batch() {
  if (stage_.empty()) {
    const auto stage = link_.call({"POST", "/admin/stages"});
    if (!stage) return fail(stage.error());
    stage_ = *stage;
  }
  return link_.call({"POST", "/admin/stages/patches", {{"stage", stage_}}, std::string(text_of(batch_))})
      .map([&](const std::string&) { batch_.clear(); });
}

Result<void> ImportJob::publish(std::span<const Material> materials, std::span<const MaterialId> restyled) {
  Buffer body;
  ByteWriter writer(body);
  writer.varint(materials.size());
  for (const Material& material : materials) write_material(writer, material);
  for (const MaterialId id : restyled) writer.varint(id);
  return send_batch()
      .and_then([&] {
        return link_.call({"POST", "/admin/stages/publish", {{"stage", stage_}}, std::string(text_of(body))});
      })
      .map([&](const std::string&) { stage_.clear(); });
}

}  // namespace worldhold
