#include "databases.hpp"

#include <fmt/core.h>

namespace worldhold::world {
namespace {

constexpr std::string_view restore_advice = "restore the world from a backup";

Result<void> check_present(const std::filesystem::path& path) {
  std::error_code error;
  if (std::filesystem::exists(path, error) && !std::filesystem::is_empty(path, error)) return {};
  return fail(Errc::corrupt, fmt::format("{} is missing or empty; {}", path.string(), restore_advice));
}

Result<void> check_position(const std::string& name, JournalPosition least, JournalPosition most,
                            const Journal& journal) {
  if (least < journal.trimmed()) {
    return fail(Errc::corrupt,
                fmt::format("{} has lost changes: it has reached record {}, and the journal starts after {}; {}", name,
                            least, journal.trimmed(), restore_advice));
  }
  if (most > journal.committed()) {
    return fail(Errc::corrupt,
                fmt::format("the journal has lost changes: it ends at record {}, and {} has reached {}; {}",
                            journal.committed(), name, most, restore_advice));
  }
  return {};
}

}  // namespace

Result<Connections> Connections::to(const Folder& folder, const std::string& url, const std::string& mark) {
  if (!url.empty()) {
    return sql::Database::postgres(url, mark).map([](const auto& database) {
      return Connections{database, database, database};
    });
  }
  if (std::error_code unknown; std::filesystem::exists(Folder::retired(folder.journal()), unknown)) {
    return fail(Errc::invalid_argument, "this world has moved to PostgreSQL: put `database` back into worldhold.toml");
  }
  // The world does not hang on its history, so an operator may delete that.
  const auto make_history = [&] {
    if (check_present(folder.history())) return Result<void>();
    std::error_code ignored;
    for (const char* suffix : {"", "-wal", "-shm"})
      std::filesystem::remove(folder.history().string() + suffix, ignored);
    return sql::Database::create_sqlite(folder.history());
  };
  return check_present(folder.journal())
      .and_then([&] { return check_present(folder.players()); })
      .and_then(make_history)
      .map([&] {
        return Connections{sql::Database::sqlite(folder.players()), sql::Database::sqlite(folder.journal()),
                           sql::Database::sqlite(folder.history())};
      });
}

Result<Databases> Databases::open(const Folder& folder, const TerrainSettings& terrain, const std::string& url,
                                  bool background) {
  const auto is_alone = [&](const Connections& found) -> Result<Connections> {
    const auto clustered = cluster::Registry::exists(*found.home);
    if (clustered == true)
      return fail(Errc::invalid_argument, "this world has entered a cluster: put `nats` back into worldhold.toml");
    return clustered.and_then([&](bool) { return check_present(folder.chunks()); }).map([&] { return found; });
  };
  const auto connections =
      check_present(folder.id()).and_then([&] { return Connections::to(folder, url); }).and_then(is_alone);
  if (!connections) return fail(connections.error());
  const auto id =
      read_small_file(folder.id()).map([](const std::string& text) { return text.substr(0, text.find('\n')); });
  if (!id) return fail(id.error());
  auto store = store::Store::open(folder.chunks(), {.create = false, .background = background});
  if (!store) return fail(store.error());
  // The shards come first: they refuse another world's database before its server could be fenced.
  auto shards = players::Shards::open(connections->home, *id);
  if (!shards) return fail(shards.error());
  const auto positions = (*shards)->positions();
  if (!positions) return fail(positions.error());
  auto journal = Journal::open(connections->journal);
  if (!journal) return fail(journal.error());

  const auto range = std::minmax_element(positions->begin(), positions->end());
  const bool edited = store->stats().chunks > 0 || (*journal)->committed() > store->mark();
  Catalog catalog(connections->home);
  const auto together =
      check_position(folder.chunks().string(), store->mark(), store->mark(), **journal)
          .and_then([&] { return check_position(connections->home->name(), *range.first, *range.second, **journal); })
          .and_then([&] { return catalog.pin(terrain, edited); });
  const auto history = together.and_then([&] { return history::History::open(connections->history); });
  if (!history) return fail(history.error());
  return Databases{*id,
                   *connections,
                   catalog,
                   std::make_unique<LocalShelf>(std::move(*store), catalog),
                   std::move(*shards),
                   std::move(*journal),
                   *range.first,
                   *history};
}

Result<Databases> Databases::join(const Folder& folder, const Settings& settings, const cluster::Profile& profile) {
  const auto connections = Connections::to(folder, settings.database, "worldhold " + random_token(8));
  if (!connections) return fail(connections.error());
  const std::shared_ptr<sql::Database>& home = connections->home;
  const auto registry = cluster::Registry::open(home);
  if (!registry) return fail(registry.error());
  const auto id = players::Shards::world_of(*home);
  if (!id) return fail(id.error());
  // A further server's folder needs nothing but its settings and its game.
  if (!read_small_file(folder.id()).value_or(*id).starts_with(*id))
    return fail(Errc::invalid_argument, home->name() + " belongs to another world");

  Databases joined{.world_id = *id, .connections = *connections, .catalog = Catalog(home), .registry = *registry};
  // As a member first, so that no shard moves unseen.
  return joined.catalog.pin(settings.terrain, true)
      .and_then([&] { return registry->join(profile); })
      .and_then([&](const cluster::Member& member) {
        joined.member = member;
        return players::Shards::open(home, *id);
      })
      .and_then([&](auto shards) {
        joined.shards = std::move(shards);
        return Journal::open(connections->journal, joined.member.journal, joined.member.id);
      })
      .and_then([&](auto journal) {
        joined.journal = std::move(journal);
        joined.players_position = joined.journal->trimmed();
        return SharedShelf::open(home, joined.member);
      })
      .and_then([&](auto shelf) {
        joined.shared = std::move(shelf);
        const JournalPosition position = joined.shared->position_at_opening();
        return check_position(home->name(), position, position, *joined.journal);
      })
      .and_then([&] { return history::History::open(home); })
      .map([&](const history::History& opened) {
        joined.history = opened;
        return std::move(joined);
      });
}

}  // namespace worldhold::world
