#include "transaction.hpp"

namespace worldhold::sim {

Transaction::~Transaction() {
  if (committed_) return;
  Recorder& recorder = objects_.recorder;
  for (auto& edits = recorder.edits; edits.size() > first_edit_; edits.pop_back()) {
    put(*edits.back().chunk, edits.back().edit.index, edits.back().edit.before);
  }
  for (auto& [resident, before] : std::span(objects_.undo.copies).first(std::exchange(objects_.undo.in_use, 0))) {
    std::swap(resident->holder, before);
  }
  recorder.record.items.resize(first_item_byte_);
  recorder.transfers = first_transfer_;
}

void Transaction::commit() {
  ensure(!stopped(), "only a transaction that has run to its end commits");
  for (const auto& copy : std::span(objects_.undo.copies).first(std::exchange(objects_.undo.in_use, 0))) {
    objects_.recorder.note_change(*copy.first);
  }
  committed_ = true;
}

void Transaction::refuse(Refusal why) {
  if (!stopped()) refusal_ = why;
}

void Transaction::park(Refusal at_deadline) {
  parked_ = parked_ || !stopped();
  refuse(at_deadline);
}

ResidentChunk* Transaction::chunk_at(VoxelPos pos) {
  if (!in_world(pos)) {
    refuse(Refusal::outside_world);
  } else if (objects_.land.being_replaced(chunk_of(pos))) {
    park(Refusal::being_replaced);
  } else if (ResidentChunk* chunk = objects_.land.editable(chunk_of(pos)); chunk == nullptr) {
    park(Refusal::timed_out);
  } else if (chunk->damaged) {
    refuse(Refusal::damaged_chunk);
  } else if (!stopped()) {
    return chunk;
  }
  return nullptr;
}

std::optional<MaterialId> Transaction::voxel(VoxelPos pos) {
  const ResidentChunk* chunk = chunk_at(pos);
  return chunk == nullptr ? std::nullopt : std::optional(chunk->voxels->get(index_in_chunk(pos)));
}

void Transaction::put(ResidentChunk& chunk, VoxelIndex index, MaterialId material) const {
  chunk.voxels->set(index, material);
  chunk.collision.set(index, objects_.context.materials.traits(material));
}

void Transaction::set_voxel(VoxelPos pos, MaterialId material) {
  auto& edits = objects_.recorder.edits;
  if (material >= objects_.context.materials.size()) return refuse(Refusal::unknown_material);
  if (edits.size() - first_edit_ == transaction_edits_max) return refuse(Refusal::too_large);
  ResidentChunk* chunk = chunk_at(pos);
  if (chunk == nullptr) return;
  const VoxelIndex index = index_in_chunk(pos);
  edits.push_back({chunk,
                   chunk_of(pos),
                   static_cast<std::uint32_t>(edits.size()),
                   {index, chunk->voxels->get(index), material, Cause::player, actor_}});
  put(*chunk, index, material);
}

}  // namespace worldhold::sim
