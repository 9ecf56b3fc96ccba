#include <fmt/format.h>

#include "../projections.hpp"
#include "../relocation.hpp"
#include "archive.hpp"
#include "contents.hpp"
#include "worldhold/base/fields.hpp"
#include "worldhold/players/tables.hpp"
#include "worldhold/voxel/morton.hpp"
#include "worldhold/world/times.hpp"
#include "worldhold/world/world.hpp"

namespace worldhold {

namespace world {
namespace {

namespace fs = std::filesystem;

tl::unexpected<Error> senseless_backup() { return fail(Errc::corrupt, "the backup holds a row that makes no sense"); }

/// Takes a backup's rows, a part after the other.
class Restorer {
 public:
  Restorer(const Folder& folder, Chain chain, bool replaces)
      : folder_(folder), replaces_(replaces), chain_(std::move(chain)), has_row_(chain_.next()) {}

  /// Returns the settings.
  Result<std::string> run() {
    return create_databases()
        .and_then([this] { return write_chunks(); })
        .and_then([this] { return write_entries(); })
        .and_then([this] {
          return each_row(Part::files, [this](auto key, Bytes value) { return write_file(key.substr(1), value); });
        })
        .and_then(
            [this] { return write_tables(Part::history, *databases_.connections.history, history::history_tables); })
        .and_then([this] { return write_tables(Part::players, *databases_.connections.home, players::shard_tables); })
        .and_then([this] { return replay_tails(); })
        .and_then([this] { return *has_row_ ? senseless_backup() : start_journal(); })
        .map([this] {
          // A copy that went on with the original's backups would put itself in the original's place there.
          const std::string backups = parse_settings(settings_).value_or(Settings()).backup_folder;
          stops_backups = !replaces_ && !backups.empty() && !stays_inside(backups);
          if (stops_backups) settings_ = with_setting(settings_, "backup_folder", "");
          if (!about.on_postgres) return settings_;
          return with_setting(with_setting(with_setting(settings_, "database", ""), "nats", ""), "role", "all");
        });
  }

  About about;
  bool stops_backups = false;

 private:
  Result<void> each_row(Part part, const VisitRow& visit, const std::string& further = {}) {
    for (const std::string prefix = row_key(part, further); has_row_ && *has_row_ && chain_.key().starts_with(prefix);
         has_row_ = chain_.next()) {
      if (auto visited = visit(chain_.key(), chain_.value()); !visited) return visited;
    }
    return has_row_.map([](bool) {});
  }

  template <class T>
  Result<std::vector<T>> values_of(Part part, const std::string& further = {}) {
    std::vector<T> values;
    const auto keep = [&](std::string_view, Bytes bytes) -> Result<void> {
      auto value = from_bytes<T>(bytes);
      if (!value) return senseless_backup();
      values.push_back(std::move(*value));
      return {};
    };
    return each_row(part, keep, further).map([&] { return std::move(values); });
  }

  Result<void> create_databases() {
    const auto abouts = values_of<About>(Part::about);
    if (abouts && (abouts->size() != 1 || abouts->front().journals.size() != abouts->front().checkpoints.size() + 1))
      return senseless_backup();
    return abouts
        .and_then([&](const auto& one) {
          about = one.front();
          return values_of<Material>(Part::materials);
        })
        .and_then([&](const std::vector<Material>& materials) {
          return create_contents(folder_, about.terrain, about.world_id, materials);
        })
        .and_then([&] { return Connections::to(folder_, ""); })
        .and_then([&](const Connections& connections) {
          databases_.connections = connections;
          databases_.catalog = Catalog(connections.home);
          return players::Shards::open(connections.home, about.world_id);
        })
        .and_then([&](auto shards) {
          databases_.shards = std::move(shards);
          return history::History::open(databases_.connections.history);
        })
        .and_then([&](const history::History& history) {
          databases_.history = history;
          return store::Store::open(folder_.chunks(), {});
        })
        .map([&](store::Store opened) { store_ = std::move(opened); });
  }

  Result<void> write_chunks() {
    const auto fill = [&](ChunkWriter& writer) {
      const auto write = [&](std::string_view key, Bytes record) {
        const std::uint64_t id = split_key(key).second;
        const auto pos = key[0] == value_of(Part::chunks) ? morton::pos_of(id) : chunk_under(LockId{id});
        return pos ? writer.write(*pos, {record.begin(), record.end()}) : senseless_backup();
      };
      return each_row(Part::chunks, write).and_then([&] { return each_row(Part::shared_chunks, write); });
    };
    return LocalShelf(*store_, databases_.catalog).write({0, 0, {}, {}, fill}).map([](JournalPosition) {});
  }

  Result<void> write_entries() {
    constexpr std::size_t entries_at_once = 2000;
    std::map<std::string, std::string> entries;
    const auto keep = [&](std::string_view key, Bytes value) {
      entries.emplace_hint(entries.end(), key.substr(1), text_of(value));
      return entries.size() < entries_at_once ? Result<void>()
                                              : databases_.catalog.put_entries(std::exchange(entries, {}));
    };
    return each_row(Part::entries, keep).and_then([&] { return databases_.catalog.put_entries(entries); });
  }

  Result<void> write_file(const fs::path& name, Bytes bytes) {
    if (!stays_inside(name)) return senseless_backup();
    if (folder_.path / name == folder_.settings()) return settings_ = text_of(bytes), Result<void>();
    if (replaces_ && folder_.path / name == folder_.tokens()) return {};
    std::error_code checked_by_the_write;
    fs::create_directories((folder_.path / name).parent_path(), checked_by_the_write);
    return replace_file(folder_.path / name, bytes, 0600);
  }

  Result<void> write_table(sql::Connection& db, Part part, const sql::Table& table, std::size_t number) {
    const std::string insert = fmt::format("INSERT INTO {} {{rows}}", table.name);
    sql::Rows row = table.no_rows();
    std::vector<sql::Value> values;
    const auto add = [&](std::string_view key, Bytes value) {
      ByteReader in(value);
      values.assign(1, split_key(key).second);
      for (const char type : table.columns.substr(1))
        values.push_back(type == 'i' ? sql::Value(in.zigzag()) : sql::Value(in.text()));
      row.clear();
      row.add(values);
      return in.finished() ? db.run_bulk(insert, row) : senseless_backup();
    };
    return db.run(fmt::format("DELETE FROM {}", table.name)).and_then([&] {
      return each_row(part, add, {static_cast<char>(number)});
    });
  }

  Result<void> write_tables(Part part, sql::Database& database, std::span<const sql::Table> tables) {
    const auto write_all = [&](sql::Connection& db) {
      Result<void> done;
      for (std::size_t number = 0; done && number < tables.size(); ++number)
        done = write_table(db, part, tables[number], number);
      return done;
    };
    return database.write([&](sql::Connection& db) { return sql::with_large_cache(db, write_all); });
  }

  /// As the cluster would have after all of its servers had died.
  Result<void> replay_tails() {
    const auto runs = values_of<RecordRun>(Part::tails);
    const auto generator = runs ? Generator::create(about.terrain) : fail(runs.error());
    if (!generator) return fail(generator.error());
    Environment environment({.opener = Opener::command});
    Stages stages(folder_.stages(), environment);
    auto run = runs->begin();
    for (std::uint32_t journal = 1; journal < about.journals.size(); ++journal) {
      const Journal::Span span = about.journals[journal];
      if (run == runs->end() || run->last > span.committed) continue;
      if (auto marked = store_->commit({}, {.mark = about.checkpoints[journal - 1]}); !marked) return marked;
      LocalShelf shelf(*store_, databases_.catalog);
      Projections projections(databases_, shelf, {journal, span.trimmed, span.trimmed}, {}, stages, *generator,
                              environment, 1);
      for (; run != runs->end() && run->last <= span.committed; ++run)
        projections.add(std::make_shared<const RecordRun>(*run));
      if (auto written = projections.write(); !written) return written;
    }
    return {};
  }

  Result<void> start_journal() {
    const JournalPosition last = past_every_journal(about.journals);
    return store_->commit({}, {.mark = last})
        .and_then([&] { return databases_.history->forget_positions(); })
        .and_then([&] { return databases_.shards->project(last, [](auto&&...) { return Result<void>(); }); })
        .and_then([&] { return Journal::create(*databases_.connections.journal, last, about.epoch); });
  }

  const Folder& folder_;
  const bool replaces_;
  Chain chain_;
  Result<bool> has_row_;
  Databases databases_{.catalog = Catalog(nullptr)};
  std::optional<store::Store> store_;
  std::string settings_;
};

/// Assets and backups stay, since a restore does not bring them. So do the tokens, or revoked ones would come back.
Result<void> move_aside(const Folder& folder, const fs::path& backups, const fs::path& aside) {
  std::error_code error;
  // The settings go last: until then it is a damaged world, and no empty folder in which a new one could be made.
  std::vector<fs::path> names;
  for (const auto& entry : fs::directory_iterator(folder.path, error)) {
    const std::string name = entry.path().filename();
    const bool stays = entry.path() == folder.lock() || entry.path() == folder.assets() ||
                       entry.path() == folder.published() || entry.path() == folder.tokens() || name == "lost+found" ||
                       name.starts_with("replaced-") || stays_inside(fs::relative(backups, entry.path(), error));
    if (!stays) names.insert(entry.path() == folder.settings() ? names.end() : names.begin(), name);
  }
  fs::create_directory(aside, error);
  for (auto name = names.begin(); !error && name != names.end(); ++name)
    fs::rename(folder.path / *name, aside / *name, error);
  return error ? file_error("move the world to", aside, error.value()) : sync_path(aside);
}

}  // namespace
}  // namespace world

Result<Restored> restore_backup(const std::filesystem::path& backups, const std::filesystem::path& path,
                                const RestoreOptions& options) {
  using namespace world;
  const Folder folder{path};
  Restored restored;
  std::optional<File> lock;
  std::function<Result<void>()> clear;
  if (World::exists(path)) {
    if (!options.replace) {
      return fail(
          Errc::conflict,
          fmt::format("'{}' holds a world already: name a new folder, or add --replace to move that world aside",
                      path.string()));
    }
    auto locked = lock_world(folder, Opener::command);
    if (!locked) return fail(locked.error());
    lock.emplace(std::move(*locked));
    restored.replaced = path / ("replaced-" + format_instant(time_now_ms()));
    clear = [&] { return move_aside(folder, backups, *restored.replaced); };
  }
  const auto fill = [&] {
    return Chain::open(archive_path(backups, options.number)).and_then([&](Chain chain) {
      Restorer restorer(folder, std::move(chain), restored.replaced.has_value());
      auto settings = restorer.run();
      restored.was_on_postgres = restorer.about.on_postgres;
      restored.stops_backups = restorer.stops_backups;
      return settings;
    });
  };
  return verify_backup(backups, options.number).and_then([&] { return build_world(folder, fill, clear); }).map([&] {
    return restored;
  });
}

}  // namespace worldhold
