#include "backup/backup.hpp"
#include "parts.hpp"
#include "rollback.hpp"
#include "worldhold/players/books.hpp"

namespace worldhold {
namespace {

constexpr int chore_seconds = 30;
constexpr std::uint64_t trimming_seconds_max = 3600;

}  // namespace

void World::Parts::back_up_if_due() {
  const auto newest = world::follow_backup_schedule(services());
  if (newest) last_backup_ms = *newest;
  const std::string problem = newest ? "" : newest.error().message;
  if (std::exchange(backup_problem, problem) != problem && !newest)
    environment.log("the backup has failed: " + problem);
}

void World::Parts::start_trimming_ledger() {
  const std::uint64_t keep = settings.ledger_keep_seconds;
  const std::chrono::seconds pause(std::clamp<std::uint64_t>(keep / 10, 1, trimming_seconds_max));
  ledger_trimmer = std::make_unique<world::Worker>("ledger trimmer", pause, [this, keep] {
    const std::int64_t before_ms = world::now_ms(services()) - static_cast<std::int64_t>(keep) * 1000;
    if (const auto trimmed = players::trim_ledger(*databases.shards, before_ms, environment.stopping); !trimmed)
      environment.log("cannot trim the ledger: " + trimmed.error().message);
  });
  // A server may never run for a whole pause.
  ledger_trimmer->wake();
}

void World::Parts::start_chores() {
  if (environment.options().opener == Opener::server && settings.horizon_metres > 0) {
    // A simulated cluster's servers share one folder.
    const std::string own =
        environment.options().cluster.exchange != nullptr ? std::to_string(value_of(databases.member.id)) : "";
    levels.emplace(folder.path / ("levels" + own), databases.shelf(), databases.catalog,
                   databases.local ? std::optional(storage->chunks().position()) : std::nullopt, environment);
  }
  const auto finish_rollbacks = [this] {
    const auto finished = world::finish_rollbacks(services());
    // In a cluster another server may still be at it, or a service be away, which is logged elsewhere.
    if (!finished && (!membership || finished.error().code != Errc::unavailable))
      environment.log(finished.error().message);
  };
  // In a cluster that takes ticks, and the locks that come with them.
  if (!membership) finish_rollbacks();
  if (environment.manual() || environment.options().opener != Opener::server) return;
  if (settings.ledger_keep_seconds != 0) start_trimming_ledger();
  if (!membership && settings.backup_folder.empty()) return;
  const std::chrono::seconds pause(std::min<std::uint64_t>(settings.backup_every_seconds, chore_seconds));
  caretaker = std::make_unique<world::Worker>("caretaker", pause, [=, this] {
    if (membership) finish_rollbacks();
    if (!settings.backup_folder.empty()) back_up_if_due();
  });
}

}  // namespace worldhold
