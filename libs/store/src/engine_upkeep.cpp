#include "batch_writer.hpp"
#include "engine.hpp"

namespace worldhold::store {

Engine::~Engine() {
  worker_.reset();
  if (!session_) return;
  // After a failure these do nothing, and the next recovery finds all that was durable.
  if (session_->log.end() == session_->saved.log_end && counters_.checkpoints == 0) return;
  if (session_->log.end() != session_->saved.log_end) std::ignore = checkpoint(false);
  session_->trim_heads();
  if (cleaner_->wants_tidying()) std::ignore = compact();
  give_back(0);
}

Round Engine::close_round() {
  const auto all = locks_.lock_all();
  Log& log = session_->log;
  if (cleaner_->starts_compaction()) log.close_head(round_);
  // The log's head is never freed, so a repair finds the mark there even without the manifest.
  if (mark_ != 0) BatchWriter({}, mark_, round_).write(log, nullptr, 0, false);
  Round round{round_++, active_, mark_, log.end()};
  closed_log_bytes_ += active_->log_bytes();

  std::unique_lock room(room_mutex_);
  const std::uint32_t entries = std::max(options_.pending_max, std::exchange(entries_wanted_, 0));
  room.unlock();
  active_ = std::make_shared<Pending>(entries, Allowance(session_->saved.totals, options_).round_bytes);
  publish(round.changes);
  next_turn();
  return round;
}

void Engine::publish(std::shared_ptr<Pending> closed) {
  versions_.publish({session_, active_, std::move(closed), session_->saved, round_});
}

Result<void> Engine::checkpoint(bool at_leisure, const Amendment& amendment) {
  Folder& folder = session_->folder;
  if (folder.ok()) {
    if (cleaner_->starts_compaction()) give_back(0);
    Round round = close_round();
    if (amendment) {
      const View before{std::make_shared<Version>(Version{session_, round.changes, nullptr, session_->saved})};
      if (auto amended = amendment(before, round); !amended) folder.fail_with(amended.error());
    }
    if (folder.ok() && cleaner_->checkpoint(round, at_leisure)) publish(nullptr);
  }
  if (!folder.ok()) {
    next_turn();
    return folder.status();
  }
  give_back(cleaner_->disk_bytes_wanted());
  return folder.status();
}

void Engine::give_back(std::uint64_t disk_bytes) {
  if (!session_->folder.ok()) return;
  const auto wait_for_readers = [&] { versions_.wait_for_readers(); };
  wait_for_readers();
  session_->segments.reclaim([&](const Segment& segment) { return versions_.need(segment); }, wait_for_readers);
  session_->segments.shrink_to(disk_bytes, wait_for_readers);
}

bool Engine::checkpoint_due(bool at_leisure) const {
  if (turn_requested_ == turn_) return true;
  return session_->folder.ok() && (active_->nearly_full() || cleaner_->has_work(at_leisure));
}

bool Engine::work(bool tick) {
  // Bounds what a crash can take from an owner who never syncs. A failure stays in the folder for the next writer.
  if (tick) std::ignore = sync();
  const std::lock_guard upkeep(upkeep_mutex_);
  bool at_leisure = false, at_rest = false;
  if (tick) {
    constexpr std::uint64_t leisurely_bytes_a_tick = 4 << 20;
    constexpr int ticks_to_rest = 5, ticks_to_release = 10;
    const std::uint64_t logged = closed_log_bytes_ + active_->log_bytes();
    const std::uint64_t recent = logged - std::exchange(log_bytes_at_tick_, logged);
    at_leisure = recent <= leisurely_bytes_a_tick;
    idle_ticks_ = recent == 0 ? std::min(idle_ticks_ + 1, ticks_to_rest) : 0;
    at_rest = idle_ticks_ == ticks_to_rest && session_->folder.ok();
    unused_ticks_ = versions_.had_readers() || !at_rest ? 0 : std::min(unused_ticks_ + 1, ticks_to_release + 1);
    if (unused_ticks_ == ticks_to_release) session_->segments.release_pages();
    locks_.merge_quiet();
  }
  if (checkpoint_due(at_leisure) || (at_rest && !active_->empty()))
    return checkpoint(at_leisure) && checkpoint_due(false);
  if (at_rest) give_back(0);
  return false;
}

Result<bool> Engine::maintain() {
  if (auto synced = sync(); !synced) return fail(synced.error());
  const std::lock_guard upkeep(upkeep_mutex_);
  locks_.merge_quiet();
  if (!checkpoint_due(true) && active_->empty()) {
    give_back(0);
    return session_->folder.status().map([] { return false; });
  }
  return checkpoint(true).map([&] { return checkpoint_due(true); });
}

Result<void> Engine::amend(const Amendment& amendment) {
  const std::lock_guard upkeep(upkeep_mutex_);
  return checkpoint(false, amendment);
}

Result<void> Engine::compact() {
  const std::lock_guard upkeep(upkeep_mutex_);
  cleaner_->request_compaction();
  // Each step begins a new round, so writers go on meanwhile.
  do {
    if (auto stepped = checkpoint(false); !stepped) return stepped;
  } while (cleaner_->compacting());
  give_back(0);
  return session_->folder.status();
}

Result<void> Engine::verify_manifest() const {
  const std::lock_guard upkeep(upkeep_mutex_);
  return load_manifest(session_->folder).map([](const Manifest&) {});
}

}  // namespace worldhold::store
