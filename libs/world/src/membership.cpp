#include "membership.hpp"

namespace worldhold::world {

namespace {

using cluster::Chore;

constexpr std::chrono::milliseconds share_pause{100}, wait_pause{5};
constexpr std::int64_t manual_projection_pause_ms = 1000;
constexpr std::size_t sharer = 3;
constexpr int catch_up_seconds = 15;

}  // namespace

Membership::Membership(Databases& databases, Storage& storage, const Generator& generator, Environment& environment,
                       std::unique_ptr<cluster::Bus> bus)
    : databases_(databases),
      shelf_(*databases.shared),
      storage_(storage),
      generator_(generator),
      environment_(environment),
      materials_read_(storage.materials_at_opening().size()),
      node_(cluster::Node::create(*databases.registry, databases.member, databases.world_id, std::move(bus), *this)) {}

Membership::~Membership() { stop(); }

Result<void> Membership::start() {
  return node_->listen().map([this] {
    if (environment_.manual()) return;
    const std::lock_guard lock(workers_mutex_);
    workers_ = {
        std::make_unique<Worker>("heartbeat", cluster::heartbeat_pause, [this] { beat(); }),
        std::make_unique<Worker>("keeper", cluster::heartbeat_pause, [this] { node_->work(Chore::keep, true); }),
        std::make_unique<Worker>("takeover", std::chrono::hours(1), [this] { node_->work(Chore::take_over, true); }),
        std::make_unique<Worker>("sharer", share_pause, [this] { share(); })};
  });
}

void Membership::stop() {
  decltype(workers_) ending;
  const std::lock_guard lock(workers_mutex_);
  ending.swap(workers_);
}

void Membership::wake(Chore chore) {
  const std::lock_guard lock(workers_mutex_);
  if (chore == Chore::beat) roll_due_ = true;
  if (workers_[value_of(chore)]) workers_[value_of(chore)]->wake();
}

void Membership::hurry() {
  const std::lock_guard lock(workers_mutex_);
  hurried_ = true;
  if (workers_[sharer]) workers_[sharer]->wake();
}

void Membership::beat() {
  const std::int64_t now = environment_.steady_ms();
  const bool on_time = now - last_beat_ms_ >= cluster::heartbeat_pause.count(), woken = roll_due_.exchange(false);
  if (on_time) last_beat_ms_ = now;
  if (on_time || woken) node_->work(Chore::beat, on_time);
}

void Membership::share() {
  if (hurried_.exchange(false)) storage_.flush();
  if (entries_due_.exchange(false)) storage_.commit().and_then([this] { return storage_.write_chunks(); });
  if (shelf_.wrote_entries.exchange(false)) node_->announce_entries();
}

void Membership::pump() {
  storage_.pump_without_projecting();
  if (const std::int64_t now = environment_.steady_ms(); now - last_projected_ms_ >= manual_projection_pause_ms) {
    last_projected_ms_ = now;
    storage_.pump();
  }
  share();
  beat();
  node_->work(Chore::take_over, true);
  node_->work(Chore::keep, true);
}

void Membership::collect(Inbox& inbox) {
  // The grants first: what was read for them is then here too.
  node_->collect(inbox.cluster);
  entries_.collect(inbox.cluster.entries);
  materials_.collect(inbox.cluster.materials);
  if (const std::int64_t time_us = environment_.manual() ? 0 : node_->time_us(std::chrono::steady_clock::now()))
    inbox.progress.time_ms = time_us / 1000;
}

void Membership::prepare(ClusterOutbox& outbox) { shelf_.assumed.post(outbox.assumed); }

void Membership::dispatch(ClusterOutbox& outbox) {
  if (std::exchange(outbox.entries_changed, false)) entries_due_ = true;
  node_->dispatch(outbox);
}

Result<void> Membership::save(const Release& needs) {
  const Progress progress = storage_.progress();
  const bool chunks = needs.chunks > progress.chunks_stored,
             players = needs.players > progress.players_stored || needs.avatars;
  auto saved = chunks || players ? storage_.commit() : Result<void>();
  if (saved && chunks) saved = storage_.write_chunks();
  if (saved && players) saved = storage_.write_players();
  ensure(!saved ||
             (storage_.progress().chunks_stored >= needs.chunks && storage_.progress().players_stored >= needs.players),
         "a release follows its records");
  return saved;
}

Result<void> Membership::refresh(std::span<Grant> grants) {
  const std::lock_guard lock(refresh_mutex_);
  auto news = shelf_.read_news();
  if (!news) return fail(news.error());
  entries_.post(news->entries);
  if (news->materials > materials_read_) {
    const auto table = databases_.catalog.materials();
    if (!table) return fail(table.error());
    std::vector<Material> added(table->all().begin() + static_cast<std::ptrdiff_t>(materials_read_),
                                table->all().end());
    materials_read_ = table->size();
    materials_.post(added);
  }
  return shelf_.read_versions(grants);
}

Result<std::vector<MaterialId>> Membership::define(std::span<const Material> materials) {
  auto ids = databases_.catalog.define(materials, generator_.is_smooth());
  if (!ids) return ids;
  node_->announce_entries();
  return refresh({}).map([&] { return std::move(*ids); });
}

Result<void> Membership::recover(const cluster::Member& member) {
  const auto fenced =
      databases_.shards->disconnect(member.mark).and_then([&] { return databases_.registry->fence(member.id); });
  const auto journal =
      fenced.and_then([&] { return Journal::seize(databases_.connections.journal, member.journal, member.id); });
  if (!journal) return fail(journal.error());
  const auto shelf = SharedShelf::open(databases_.connections.home, member);
  if (!shelf) return fail(shelf.error());
  const JournalPosition trimmed = (*journal)->trimmed();
  Projections projections(databases_, **shelf, {member.journal, trimmed, trimmed}, storage_.retention(),
                          storage_.stages(), generator_, environment_, storage_.run());
  return (*journal)
      ->replay([&](const auto& records) { projections.add(records); })
      .and_then([&] { return projections.write(); })
      .and_then([&] { return (*journal)->trim((*journal)->committed()); })
      .map([this] { node_->announce_entries(); });
}

Result<void> Membership::wait(int seconds, const std::function<Result<bool>()>& done) {
  for (const std::int64_t deadline = environment_.steady_ms() + std::int64_t{seconds} * 1000;;) {
    const Result<bool> finished = done();
    if (!finished) return fail(finished.error());
    if (*finished) return {};
    if (node_->lost() || environment_.steady_ms() > deadline)
      return fail(Errc::unavailable, "the cluster's other servers do not answer; see `worldhold cluster status`");
    environment_.manual() ? environment_.options().cluster.let_others_run() : std::this_thread::sleep_for(wait_pause);
  }
}

Result<void> Membership::catch_up() {
  sql::Database& journals = *databases_.connections.journal;
  const auto goal = storage_.flush().and_then([&] { return Journal::spans(journals); });
  if (!goal) return fail(goal.error());
  const auto is_reached = [&] {
    return Journal::spans(journals).map([&](const std::vector<Journal::Span>& now) {
      const bool reached = std::equal(now.begin(), now.end(), goal->begin(),
                                      [](const auto& is, const auto& was) { return is.trimmed >= was.committed; });
      if (reached) return true;
      hurry();
      node_->hurry_others();
      return false;
    });
  };
  return wait(catch_up_seconds, is_reached).and_then([this] { return refresh({}); });
}

}  // namespace worldhold::world
