#include "recorder.hpp"

#include <tuple>

namespace worldhold::sim {

void Recorder::gather_edits() {
  const auto key = [](const AppliedEdit& edit) { return std::tie(edit.pos.x, edit.pos.y, edit.pos.z, edit.order); };
  std::sort(edits_.begin(), edits_.end(), [&](const AppliedEdit& a, const AppliedEdit& b) { return key(a) < key(b); });
  Frame& news = context_.news;
  for (const AppliedEdit& applied : edits_) {
    ResidentChunk& chunk = *applied.chunk;
    if (chunk.last_record != record_.position) {
      const ChunkVersion after{context_.options.run, chunk.version.count + 1};
      news.changes.push_back(
          {applied.pos, chunk.version, after, record_.position, static_cast<std::uint32_t>(news.edits.size())});
      record_.chunks.push_back({applied.pos, after});
      chunk.version = after;
      chunk.last_record = record_.position;
    }
    ++news.changes.back().edit_count;
    ++record_.chunks.back().edit_count;
    news.edits.push_back({applied.edit.index, applied.edit.after});
    record_.edits.push_back(applied.edit);
  }
  edits_.clear();
}

void Recorder::seal() {
  if (empty()) return;
  record_.position = ++context_.last_record;
  record_.time_ms = context_.progress.time_ms;
  gather_edits();
  context_.outbox.records.append(record_);
  record_.clear();
}

}  // namespace worldhold::sim
