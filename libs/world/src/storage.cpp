#include "storage.hpp"

#include <fmt/core.h>

namespace worldhold::world {
namespace {

using namespace std::chrono_literals;

// Long enough that a busy chunk or player is written once for many changes.
constexpr auto projection_pause = 2s;
constexpr std::size_t batch_bytes_enough = std::size_t{24} << 20;
constexpr auto journal_retry_pause = 250ms;
constexpr std::size_t backlog_bytes_max = std::size_t{128} << 20;
constexpr JournalPosition manual_trim_records = 32;

}  // namespace

Result<void> Health::note(Result<void> result, std::string_view activity, const Environment& environment) {
  const std::string problem = result ? "" : fmt::format("cannot save {}: {}", activity, result.error().message);
  Refusal refusal = Refusal::none;
  if (!result) refusal = result.error().code == Errc::disk_full ? Refusal::disk_full : Refusal::storage_failing;
  std::unique_lock lock(mutex_);
  problem_ = problem;
  const bool changed = refusal_.exchange(refusal) != refusal;
  lock.unlock();
  if (changed) environment.log(result ? fmt::format("saving {} again", activity) : problem);
  return result;
}

std::string Health::problem() const {
  const std::lock_guard lock(mutex_);
  return problem_;
}

Storage::Workers::Workers(Storage& storage)
    : journal("journal", journal_retry_pause, [&storage] { storage.commit(); }),
      chunk_loader("chunk loader", storage.databases_.local ? 1h : journal_retry_pause,
                   [&storage] { storage.loader_->load(); }),
      player_loader("player loader", 1h, [&storage] { storage.load_players(); }),
      chunk_writer("chunk writer", projection_pause,
                   [&storage] {
                     storage.write_chunks();
                     storage.stages_.drop_abandoned();
                   }),
      player_writer("player writer", projection_pause, [&storage] { storage.write_players(); }),
      history_writer("history writer", projection_pause, [&storage] {
        // What fails of these is tried again next time, and nothing waits for it.
        if (storage.write_history())
          static_cast<void>(storage.projections_.history.tidy(storage.environment_.time_ms()));
        storage.trim(1);
      }) {}

Storage::Storage(const Folder& folder, const Settings& settings, Databases& databases, const Generator& generator,
                 Environment& environment)
    : databases_(databases),
      journal_(*databases.journal),
      environment_(environment),
      run_(static_cast<std::uint32_t>(environment.random() % UINT32_MAX) + 1),
      stages_(folder.stages(), environment),
      retention_{settings.history_days, settings.history_megabytes},
      projections_(databases, databases.shelf(),
                   {databases.member.journal, journal_.trimmed(), databases.players_position}, retention_, stages_,
                   generator, environment, run_),
      accounts_(*databases.shards,
                {[&environment] { return environment.time_ms(); }, [&environment] { return environment.random(); }}) {}

Result<std::unique_ptr<Storage>> Storage::recover(const Folder& folder, const Settings& settings, Databases& databases,
                                                  const Generator& generator, Environment& environment) {
  auto storage = std::make_unique<Storage>(folder, settings, databases, generator, environment);
  const Progress before = storage->progress();
  const auto add = [self = storage.get()](const auto& records) { self->projections_.add(records); };
  auto materials = storage->projections_.history.meet_journal(before.committed, environment.time_ms())
                       .and_then([&] { return storage->journal_.replay(add); })
                       .and_then([&] { return storage->catch_up(); })
                       .and_then([&] { return databases.catalog.materials(); });
  if (!materials) return fail(materials.error());
  if (const auto behind = before.committed - std::min(before.chunks_stored, before.players_stored); behind > 0) {
    environment.log(fmt::format("recovered {} records from the journal", behind));
  }
  storage->materials_ = std::move(*materials);
  storage->loader_.emplace(databases.shelf(), generator, storage->materials_, environment);
  if (environment.threaded()) storage->workers_ = std::make_unique<Workers>(*storage);
  return storage;
}

Progress Storage::progress() const {
  Progress progress{journal_.committed(), chunks_.position(), players_.position()};
  if (waiting_bytes() > backlog_bytes_max) {
    progress.refusing = Refusal::storage_behind;
  }
  for (const Health* health : {&history_health_, &player_health_, &chunk_health_, &journal_health_}) {
    if (const Refusal refusal = health->refusal(); refusal != Refusal::none) progress.refusing = refusal;
  }
  progress.fenced = journal_.fenced();
  progress.time_ms = environment_.time_ms();
  return progress;
}

std::string Storage::problem() const {
  for (const Health* health : {&journal_health_, &chunk_health_, &player_health_, &history_health_}) {
    if (std::string problem = health->problem(); !problem.empty()) return problem;
  }
  return {};
}

void Storage::collect(Inbox& inbox) {
  inbox.progress = progress();
  loader_->answers.collect(inbox.chunks);
  loaded_avatars_.collect(inbox.avatars);
  loaded_holders_.collect(inbox.holders);
}

void Storage::dispatch(Outbox& outbox) {
  loader_->new_materials.post(outbox.new_materials);
  const bool records = !outbox.records.empty();
  if (records) journal_.append(outbox.records);
  players_.save(outbox.saves);
  const bool chunks = loader_->requests.post(outbox.chunks);
  const bool avatars = avatar_requests_.post(outbox.avatars);
  const bool holders = holder_requests_.post(outbox.holders);
  if (!workers_) return;
  if (records) workers_->journal.wake();
  if (records && players_.waiting_bytes() > batch_bytes_enough) workers_->player_writer.wake();
  if (records && chunks_.waiting_bytes() > batch_bytes_enough) workers_->chunk_writer.wake();
  if (records && projections_.history.waiting_bytes() > batch_bytes_enough) workers_->history_writer.wake();
  if (chunks) workers_->chunk_loader.wake();
  if (avatars || holders) workers_->player_loader.wake();
}

Result<void> Storage::commit() { return journal_health_.note(journal_.commit(), "the journal", environment_); }
Result<void> Storage::write_chunks() { return chunk_health_.note(chunks_.write(), "chunks", environment_); }
Result<void> Storage::write_players() { return player_health_.note(players_.write(), "players", environment_); }

Result<void> Storage::write_history() {
  return history_health_.note(projections_.history.write(), "the history", environment_);
}

void Storage::load_players() {
  const std::lock_guard lock(player_loading_mutex_);
  std::vector<AvatarRequest> avatar_ids;
  std::vector<HolderId> holder_ids;
  avatar_requests_.collect(avatar_ids);
  holder_requests_.collect(holder_ids);
  std::vector<LoadedHolder> holders = players_.load(holder_ids);
  loaded_holders_.post(holders);
  std::vector<LoadedAvatar> avatars = players_.load(avatar_ids, accounts_);
  loaded_avatars_.post(avatars);
}

Result<void> Storage::trim(JournalPosition records_min) {
  // A projection can be a moment ahead of committed(), since it hears of a commit first.
  const JournalPosition reached = std::min(projections_.position(), journal_.committed());
  return reached < journal_.trimmed() + records_min ? Result<void>() : journal_.trim(reached);
}

void Storage::pump() {
  commit();
  write_chunks();
  write_players();
  write_history();
  static_cast<void>(projections_.history.tidy(environment_.time_ms()));
  trim(manual_trim_records);
  loader_->load();
  load_players();
  while (databases_.local && databases_.local->store().maintain().value_or(false)) {
  }
}

void Storage::pump_without_projecting() {
  commit();
  loader_->load();
  load_players();
}

Result<void> Storage::project() {
  return write_chunks().and_then([&] { return write_players(); }).and_then([&] { return write_history(); });
}

Result<void> Storage::flush() {
  return commit().and_then([&] { return project(); }).and_then([&] { return trim(1); });
}

Result<void> Storage::at_rest(const std::function<Result<void>()>& work) {
  // The flush leaves little to do during the pause.
  return flush().and_then([&] { return journal_.pause([&] { return project().and_then(work); }); });
}

Result<void> Storage::catch_up() {
  for (const Result<void>& step : {journal_.commit(), projections_.write()}) {
    if (!step) return step;
  }
  static_cast<void>(projections_.history.tidy(environment_.time_ms()));
  stages_.remove_all();
  return trim(1);
}

Result<void> Storage::close() {
  workers_.reset();
  return catch_up();
}

}  // namespace worldhold::world
