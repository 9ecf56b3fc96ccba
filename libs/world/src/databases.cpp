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

Result<Connections> Connections::to(const Folder& folder, const std::string& url) {
  if (!url.empty()) {
    return sql::Database::postgres(url).map([](const auto& database) { return Connections{database, database}; });
  }
  if (std::error_code unknown; std::filesystem::exists(Folder::retired(folder.journal()), unknown)) {
    return fail(Errc::invalid_argument, "this world has moved to PostgreSQL: put `database` back into worldhold.toml");
  }
  return check_present(folder.journal()).and_then([&] { return check_present(folder.players()); }).map([&] {
    return Connections{sql::Database::sqlite(folder.players()), sql::Database::sqlite(folder.journal())};
  });
}

Result<Databases> Databases::open(const Folder& folder, const TerrainSettings& terrain, const std::string& url,
                                  bool background) {
  const auto connections =
      check_present(folder.id()).and_then([&] { return check_present(folder.chunks()); }).and_then([&] {
        return Connections::to(folder, url);
      });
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
  if (!together) return fail(together.error());
  return Databases{*id,         *connections, catalog, std::move(*store), std::move(*shards), std::move(*journal),
                   *range.first};
}

}  // namespace worldhold::world
