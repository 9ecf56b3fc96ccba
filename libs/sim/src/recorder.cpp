#include "recorder.hpp"

#include <tuple>
#include "worldhold/model/lists.hpp"

namespace worldhold::sim {

// A counting sort by chunk, which keeps each one's edits in their order.
void Recorder::gather_edits() {
  for (const AppliedEdit& applied : edits) {
    if (applied.chunk->edits_gathered++ == 0) edited_.push_back(applied.chunk);
  }
  Frame& news = context_.news;
  const auto first = static_cast<std::uint32_t>(news.edits.size());
  std::uint32_t start = 0;
  for (ResidentChunk* chunk : edited_) {
    const std::uint32_t count = std::exchange(chunk->edits_gathered, start);
    const ChunkVersion after{context_.options.run, chunk->version.count + 1};
    news.changes.push_back({chunk->pos, chunk->version, after, record.position, first + start, count});
    record.chunks.push_back({chunk->pos, after, count});
    chunk->version = after;
    chunk->last_record = record.position;
    chunk->changed = context_.tick;
    start += count;
  }
  news.edits.resize(first + edits.size());
  record.edits.resize(edits.size());
  auto stroke = strokes.begin();
  for (std::size_t index = 0; index < edits.size(); ++index) {
    const auto& [chunk, edit] = edits[index];
    const std::uint32_t place = chunk->edits_gathered++;
    if (stroke != strokes.end() && stroke->stroke.after_edits == index) {
      ChunkChange& change =
          *std::prev(std::partition_point(news.changes.end() - std::ssize(edited_), news.changes.end(),
                                          [&](const ChunkChange& each) { return each.first_edit <= first + place; }));
      change.strokes.push_back(*stroke++);
      change.strokes.back().stroke.after_edits = first + place - change.first_edit;
    }
    news.edits[first + place] = {edit.index, edit.after, edit.more};
    record.edits[place] = edit;
  }
  for (ResidentChunk* chunk : edited_) chunk->edits_gathered = 0;
  clear_all(edits, strokes, edited_);
}

void Recorder::note_change(ResidentHolder& holder) {
  if (std::exchange(holder.last_record, context_.open_record()) != context_.open_record()) changed_.push_back(&holder);
}

void Recorder::note_change(std::string entry_key) {
  entries_record_ = context_.open_record();
  if (context_.in_cluster()) {
    unshared_entries_[entry_key] = entries_record_;
    context_.outbox.cluster.entries_changed = true;
  }
  changed_entries_.insert(std::move(entry_key));
}

bool Recorder::supersedes(const SharedEntry& shared) {
  const auto own = unshared_entries_.find(shared.entry.key);
  if (own == unshared_entries_.end()) return true;
  if (own->second > shared.stored) return false;
  unshared_entries_.erase(own);
  return true;
}

void Recorder::gather_holders() {
  ByteWriter writer(record.items);
  for (ResidentHolder* resident : changed_) {
    Holder& holder = resident->holder;
    holder.version = holder.version.next(context_.options.generation);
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
  for (const std::string& key : changed_entries_) record.entries.push_back({key, std::string(entries_.get(key))});
  changed_entries_.clear();
  context_.outbox.records.append(record);
  record.clear();
}

}  // namespace worldhold::sim
