#include "recorder.hpp"

#include <tuple>

namespace worldhold::sim {

void Recorder::gather_edits() {
  const auto key = [](const AppliedEdit& edit) { return std::tie(edit.pos.x, edit.pos.y, edit.pos.z, edit.order); };
  std::sort(edits.begin(), edits.end(), [&](const AppliedEdit& a, const AppliedEdit& b) { return key(a) < key(b); });
  Frame& news = context_.news;
  for (const AppliedEdit& applied : edits) {
    ResidentChunk& chunk = *applied.chunk;
    if (chunk.last_record != record.position) {
      const ChunkVersion after{context_.options.run, chunk.version.count + 1};
      news.changes.push_back(
          {applied.pos, chunk.version, after, record.position, static_cast<std::uint32_t>(news.edits.size())});
      record.chunks.push_back({applied.pos, after});
      chunk.version = after;
      chunk.last_record = record.position;
    }
    ++news.changes.back().edit_count;
    ++record.chunks.back().edit_count;
    news.edits.push_back({applied.edit.index, applied.edit.after});
    record.edits.push_back(applied.edit);
  }
  edits.clear();
}

void Recorder::note_change(ResidentHolder& holder) {
  if (std::exchange(holder.last_record, context_.open_record()) != context_.open_record()) changed_.push_back(&holder);
}

void Recorder::gather_holders() {
  ByteWriter writer(record.items);
  for (ResidentHolder* resident : changed_) {
    Holder& holder = resident->holder;
    holder.version = {context_.options.generation, holder.version.count + 1};
    write_change(writer, holder);
    if (resident->owner != SessionId{})
      context_.news.inventories.push_back({resident->owner, {holder.items, holder.keys.next()}});
  }
  changed_.clear();
  transfers = 0;
}

void Recorder::seal() {
  if (empty()) return;
  record.position = ++context_.last_record;
  record.time_ms = context_.progress.time_ms;
  gather_edits();
  gather_holders();
  context_.outbox.records.append(record);
  record.clear();
}

}  // namespace worldhold::sim
