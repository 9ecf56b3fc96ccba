#include "edit_relay.hpp"

namespace worldhold::sim {

namespace {

constexpr ChunkBox all_chunks = box_around<chunk_bits>({}, world_limit);

}  // namespace

void EditRelay::add_to(Frame& frame, const Change& change) {
  frame.changes.push_back(change.change);
  frame.changes.back().first_edit = static_cast<std::uint32_t>(frame.edits.size());
  copy_to_end(frame.edits, change.edits);
}

void EditRelay::keep(NodeId writer, const ChunkChange& change, const Frame& frame) {
  const auto first = frame.edits.begin() + change.first_edit;
  recent_.push_back({writer, change, {first, first + change.edit_count}});
  by_chunk_[change.pos].push_back(dropped_ + recent_.size());
}

void EditRelay::take_own() {
  const Frame& news = objects_.context.news;
  for (; own_taken_ < news.changes.size(); ++own_taken_) {
    keep(objects_.context.options.node, news.changes[own_taken_], news);
    untold_.push_back(recent_.back());
  }
}

void EditRelay::tell(Frame& events) {
  const Progress& progress = objects_.context.progress;
  take_own();
  for (; !untold_.empty() && untold_.front().change.record <= progress.committed; untold_.pop_front())
    add_to(events, untold_.front());
  told_ = progress.committed;
  events.stored = progress.chunks_stored;
}

void EditRelay::hear(NodeId writer, Frame& events) {
  take_own();
  for (const ChunkChange& change : events.changes) {
    keep(writer, change, events);
    catch_up(change.pos);
  }
  for (const ChunkBox& box : events.replaced) replaced(box);
  clear_all(events.changes, events.edits, events.replaced);
  sources_[writer].stored = events.stored;
  missed(writer, 0);
}

void EditRelay::missed(NodeId writer, JournalPosition record) {
  Source& source = sources_[writer];
  record = std::max(record, source.missed);
  source.missed = record > source.stored ? record : 0;
  if (record != 0 && source.missed == 0) replaced(all_chunks);
}

void EditRelay::bury(NodeId writer) {
  sources_.erase(writer);
  replaced(all_chunks);
}

void EditRelay::replaced(const ChunkBox& box) {
  if (std::find(replaced_.begin(), replaced_.end(), box) == replaced_.end()) replaced_.push_back(box);
}

void EditRelay::arrived(const ChunkRequest& request) {
  ticket_answered_ = request.ticket;
  catch_up(request.pos);
}

void EditRelay::catch_up(ChunkPos pos) {
  const auto* numbers = find_in(by_chunk_, pos);
  ResidentChunk* chunk = numbers == nullptr ? nullptr : objects_.land.find(pos);
  if (chunk == nullptr || chunk->damaged) return;
  std::uint64_t newest = 0;
  for (const std::uint64_t number : *numbers) {
    const auto& [writer, change, edits] = recent_[number - dropped_ - 1];
    newest = std::max(newest, change.after.count);
    if (change.before != chunk->version) continue;
    for (const VoxelEdit& edit : edits) {
      chunk->collision.set(edit.index, edit.material, objects_.context.materials, edit.count());
      if (!chunk->voxels) continue;
      chunk->voxels->fill(edit.index, edit.count(), edit.material);
      chunk->touched.set(edit.index, true, edit.count());
    }
    chunk->version = change.after;
    chunk->changed = objects_.context.tick;
  }
  // A new owner's word may overtake its predecessor's, whose edits the database then has.
  const bool is_behind = newest > chunk->version.count && chunk->loaded != objects_.context.tick;
  if (is_behind && chunk->loading.ticket == 0) objects_.land.recheck(*chunk);
}

void EditRelay::finish(Frame& news) {
  Land& land = objects_.land;
  take_own();
  own_taken_ = 0;
  clear_all(news.changes, news.edits);
  for (; framed_ < dropped_ + recent_.size(); news.changes.back().record = ++framed_)
    add_to(news, recent_[framed_ - dropped_]);

  sources_[objects_.context.options.node].stored = objects_.context.progress.chunks_stored;
  const auto is_stored = [this](const Change& each) {
    return !sources_.contains(each.writer) || each.change.record <= sources_.at(each.writer).stored;
  };
  while (stored_ < framed_ && is_stored(recent_[stored_ - dropped_])) ++stored_;
  news.stored = stored_;
  if (!loads_.empty() && loads_.back().first == land.last_ticket()) loads_.pop_back();
  loads_.emplace_back(land.last_ticket(), stored_);
  for (; !loads_.empty() && static_cast<std::int32_t>(ticket_answered_ - loads_.front().first) >= 0;
       loads_.pop_front()) {
    for (; dropped_ < loads_.front().second; ++dropped_, recent_.pop_front()) {
      std::vector<std::uint64_t>& numbers = by_chunk_.at(recent_.front().change.pos);
      numbers.erase(numbers.begin());
      if (numbers.empty()) by_chunk_.erase(recent_.front().change.pos);
    }
  }

  for (const ChunkBox& box : replaced_) {
    // What this server has the lock of, nobody else has changed.
    land.for_each_in(box, [&](ResidentChunk& chunk) {
      if (!objects_.tenure.holds(lock_of(chunk.pos))) land.recheck(chunk);
    });
  }
  move_to_end(news.replaced, replaced_);
}

}  // namespace worldhold::sim
