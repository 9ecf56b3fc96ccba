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

Result<Databases> Databases::open(const Folder& folder, const Settings& settings, bool background) {
  for (const auto& part : {folder.id(), folder.chunks(), folder.journal(), folder.players()}) {
    if (const auto present = check_present(part); !present) return fail(present.error());
  }
  const auto id = read_small_file(folder.id());
  if (!id) return fail(id.error());
  const auto home = sql::Database::sqlite(folder.players());
  const auto journal_database = sql::Database::sqlite(folder.journal());

  auto store = store::Store::open(folder.chunks(), {.create = false, .background = background});
  if (!store) return fail(store.error());
  auto shards = players::Shards::open(home);
  if (!shards) return fail(shards.error());
  auto journal = Journal::open(journal_database);
  if (!journal) return fail(journal.error());
  const auto positions = (*shards)->positions();
  if (!positions) return fail(positions.error());

  const auto range = std::minmax_element(positions->begin(), positions->end());
  const bool edited = store->stats().chunks > 0 || (*journal)->committed() > store->mark();
  Catalog catalog(home);
  const auto together =
      check_position(folder.chunks().string(), store->mark(), store->mark(), **journal)
          .and_then([&] { return check_position(home->name(), *range.first, *range.second, **journal); })
          .and_then([&] { return catalog.open(id->substr(0, id->find('\n')), settings.terrain, edited); });
  if (!together) return fail(together.error());
  return Databases{home,        journal_database, catalog, std::move(*store), std::move(*shards), std::move(*journal),
                   *range.first};
}

}  // namespace worldhold::world
