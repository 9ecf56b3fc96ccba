#include "engine.hpp"

#include "batch_writer.hpp"
#include "recovery.hpp"

namespace worldhold::store {

Result<std::shared_ptr<Engine>> Engine::open(const std::filesystem::path& folder, const Options& options,
                                             std::shared_ptr<void> lock) {
  auto engine = std::make_shared<Engine>(folder, options, std::move(lock));
  if (auto started = engine->start_session(); !started) return fail(started.error());
  if (options.background) engine->worker_.emplace([self = engine.get()](bool tick) { return self->work(tick); });
  return engine;
}

Result<void> Engine::start_session() {
  const auto session = std::make_shared<Session>(folder_, options_, counters_);
  const auto round = recover(*session, options_);
  if (!round) return fail(round.error());
  if (session_) {
    if (!session->folder.ok()) return session->folder.status();
    // Snapshots of the old session still map these files, which may therefore be removed but not written again.
    for (Segment* segment : session->segments.in(Segment::State::used)) segment->recyclable = false;
  }
  cleaner_.emplace(*session, options_);
  session_ = session;
  active_ = round->changes;
  round_ = round->number;
  mark_ = round->mark;
  publish(nullptr);
  return {};
}

Result<void> Engine::resume() {
  const std::lock_guard upkeep(upkeep_mutex_);
  if (session_->folder.ok()) return {};
  {
    const auto all = locks_.lock_all();
    session_->log.quiesce();
    // Its readers could not find a file by its name once the new session has removed it.
    for (const auto state : {Segment::State::used, Segment::State::retired}) {
      for (Segment* segment : session_->segments.in(state)) std::ignore = session_->segments.map(*segment);
    }
    if (auto started = start_session(); !started) return started;
    next_turn();
  }
  versions_.wait_for_readers();
  return {};
}

Result<void> Engine::commit(std::span<const Write> batch, const Commit& how) {
  if (batch.empty() && !how.mark) return how.durable ? sync() : Result<void>{};
  const auto bound = BatchWriter::measure(batch);
  if (!bound) return fail(bound.error());
  const bool in_pieces = batch.size() > 1 && *bound > std::min(Log::slab_bytes, options_.segment_bytes);
  const auto entries = static_cast<std::uint32_t>(batch.size());

  std::shared_ptr<Session> unfinished;
  LogPosition end;
  for (std::uint64_t turn = 0;; wait_for_room(turn, entries)) {
    const auto held = in_pieces ? locks_.lock_all() : locks_.lock(batch, how.mark.has_value());
    turn = turn_;
    if (!session_->folder.ok()) return session_->folder.status();
    BatchWriter writer(batch, how.mark, round_);
    const auto leader = active_->reserve(entries, writer.bytes());
    if (!leader) continue;
    if (!writer.write(session_->log, active_.get(), *leader, in_pieces)) return session_->folder.status();
    if (how.mark) mark_ = *how.mark;
    if (worker_ && active_->nearly_full()) request_checkpoint(turn);
    if (!how.durable && !writer.closed_a_slab()) return {};
    unfinished = session_;
    end = writer.end();
    break;
  }
  if (how.durable) return unfinished->log.sync(end);
  unfinished->log.write_closed();
  return unfinished->folder.status();
}

Result<void> Engine::sync() {
  const std::shared_ptr<Session> session = versions_.session();
  if (!session->folder.ok()) return session->folder.status();
  return session->log.sync(session->log.end());
}

void Engine::request_checkpoint(std::uint64_t turn) {
  std::uint64_t requested = turn_requested_;
  while (requested < turn && !turn_requested_.compare_exchange_weak(requested, turn)) {
  }
  if (requested < turn) worker_->wake();
}

void Engine::wait_for_room(std::uint64_t turn, std::uint32_t entries) {
  std::unique_lock lock(room_mutex_);
  entries_wanted_ = std::max(entries_wanted_, entries);
  if (options_.background) {
    request_checkpoint(turn);
    return room_made_.wait(lock, [&] { return turn_ != turn; });
  }
  lock.unlock();
  const std::lock_guard upkeep(upkeep_mutex_);
  if (turn_ == turn) std::ignore = checkpoint(false);  // The writer finds a failure in the folder.
}

void Engine::next_turn() {
  const std::lock_guard lock(room_mutex_);
  ++turn_;
  room_made_.notify_all();
}

Stats Engine::stats() const {
  const View view = versions_.view();
  const Totals totals = view.chunk_totals();
  return {.chunks = totals.chunks,
          .live_bytes = totals.chunk_bytes,
          .disk_bytes = view.version->session->segments.disk_bytes(),
          .written_bytes = counters_.written_bytes,
          .cleaned_bytes = counters_.cleaned_bytes,
          .recovered_bytes = counters_.recovered_bytes,
          .syncs = counters_.syncs,
          .checkpoints = counters_.checkpoints,
          .octant_locks = locks_.count()};
}

}  // namespace worldhold::store
