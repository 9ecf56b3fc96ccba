#include "transaction.hpp"

namespace worldhold::sim {

void Transaction::leave_remnant(VoxelPos place, Cause cause, Remnant remnant) {
  if (stopped()) return;
  ByteWriter writer(objects_.recorder.record.items);
  write_change(writer, SightedRemnant{place, cause, actor_, std::move(remnant)});
}

void Transaction::drop_data(ResidentChunk& chunk, const VoxelBox& box, Cause cause, MaterialId kept) {
  const std::string prefix = voxel_data_key(chunk.pos);
  if (!chunk.carries_data) {
    chunk.carries_data = false;
    objects_.entries.scan(prefix, {}, [&](const auto&, const auto&) { return !*(chunk.carries_data = true); });
  }
  std::vector<VoxelIndex> dropped;
  const auto choose = [&](const std::string& key, const std::string& value) {
    const auto index = __builtin_bswap16(load<VoxelIndex>(bytes_of(key).data() + prefix.size()));
    if (box.contains(voxel_at(chunk.pos, index)) && load<MaterialId>(bytes_of(value).data()) != kept)
      dropped.push_back(index);
    return index < index_in_chunk(box.max);
  };
  objects_.entries.scan(prefix, voxel_data_key(chunk.pos, index_in_chunk(box.min)), choose);
  for (const VoxelIndex index : dropped) {
    const std::string key = voxel_data_key(chunk.pos, index);
    leave_remnant(voxel_at(chunk.pos, index), cause, {.value = std::string(objects_.entries.get(key))});
    set_entry(key, {});
  }
}

void Transaction::set_claim(const VoxelBox& box, const std::string& value) {
  const std::vector<std::string> keys = Claims::keys_of(box);
  if (const std::string_view before = objects_.entries.get(keys.front()); site && before != value) {
    const AvatarId successor = claim_holder_in(value);
    leave_remnant(site->first, overrules_ ? Cause::rollback : Cause::rules, {box, std::string(before), successor});
  }
  for (const std::string& key : keys) set_entry(key, value);
}

void Transaction::restore(const Remnant& remnant) {
  if (remnant.claim) {
    if (objects_.claims.is_free_for(*remnant.claim, handle_of(remnant.successor)))
      set_claim(*remnant.claim, remnant.value);
    return;
  }
  const VoxelPos pos = site.value().first;
  ResidentChunk* chunk = chunk_at(pos);
  const std::string key = voxel_data_key(chunk_of(pos), index_in_chunk(pos));
  if (chunk == nullptr || objects_.entries.get(key) == remnant.value) return;
  chunk->carries_data = true;
  leave_remnant(pos, Cause::rollback, {.value = std::string(objects_.entries.get(key))});
  set_entry(key, remnant.value);
}

}  // namespace worldhold::sim
