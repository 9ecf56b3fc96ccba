#include "moment.hpp"
#include "worldhold/base/fields.hpp"
#include "worldhold/players/tables.hpp"
#include "worldhold/voxel/morton.hpp"

namespace worldhold::world {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t backed_up_file_bytes_max = 60 << 20;  // It has to fit into a frame.

/// The settings, the rules, and what those name within the folder. Assets are the studio's to keep.
Result<std::map<std::string, Buffer>> read_world_files(const Services& world) {
  const Settings& settings = world.settings;
  const fs::path& folder = world.folder.path;
  std::vector<fs::path> names{settings.jwt.key_file, settings.nats_ca_file, settings.tls_certificate_file,
                              settings.tls_key_file};
  const Folder& own = world.folder;
  for (const fs::path& file : {own.settings(), own.tokens(), own.certificate(), own.publishing_key(), own.materials()})
    names.push_back(file.filename());
  std::error_code error;
  for (const fs::path& tree : {own.game(), own.structures()}) {
    if (!fs::exists(tree, error)) continue;
    for (fs::recursive_directory_iterator at(tree, error), end; !error && at != end; at.increment(error))
      names.push_back(at->path().lexically_relative(folder));
    if (error) return file_error("list", tree, error.value());
  }
  std::map<std::string, Buffer> files;
  for (const fs::path& name : names) {
    if (!stays_inside(name) || !fs::is_regular_file(folder / name, error)) continue;
    auto bytes = read_file(folder / name, backed_up_file_bytes_max);
    if (!bytes) return fail("a backup takes the world's own files, of up to 60 MB each", bytes.error());
    files[name.lexically_normal()] = std::move(*bytes);
  }
  return files;
}

Result<void> read_table_rows(sql::Connection& db, Part part, std::span<const sql::Table> tables, std::size_t number,
                             sql::IdRange ids, const VisitRow& visit) {
  const sql::Table& table = tables[number];
  Result<void> visited;
  Buffer value;
  const auto pass_on = [&](const sql::Row& row) {
    value.clear();
    ByteWriter out(value);
    for (int column = 1; column < std::ssize(table.columns); ++column)
      table.columns[column] == 'i' ? out.zigzag(row.integer(column)) : out.text(row.text(column));
    if (visited) visited = visit(row_key(part, number, row.as<std::uint64_t>(0)), value);
  };
  return scan_table(db, table, ids, pass_on, [&] { return visited; });
}

}  // namespace

Result<void> Moment::hold_databases(const Services& world) {
  Databases& databases = world.databases;
  auto shards = databases.shards->snapshots();
  if (!shards) return fail(shards.error());
  shards_ = std::move(*shards);
  if (databases.local) {
    chunks_ = databases.local->store().snapshot();
    about_.journals = {{databases.journal->committed(), databases.journal->committed()}};
    about_.epoch = databases.journal->epoch();
    return databases.connections.history->snapshot().map([&](auto connection) { history_ = std::move(connection); });
  }
  // A cluster's projections never rest together, so what they lack comes from the journals of the same moment.
  return Journal::spans(home())
      .and_then([&](auto spans) {
        about_.journals = std::move(spans);
        return SharedShelf::checkpoints(home());
      })
      .and_then([&](auto checkpoints) {
        about_.checkpoints = std::move(checkpoints);
        return databases.registry->roll();
      })
      .map([&](const cluster::Roll& roll) { about_.epoch = value_of(roll.newest); });
}

Result<Moment> Moment::take(const Services& world) {
  Moment moment;
  moment.about_ = {.world_id = world.databases.world_id,
                   .terrain = world.settings.terrain,
                   .on_postgres = !world.settings.database.empty()};
  world.host.turn([](Simulation& simulation) { simulation.save_avatars(); });
  const auto hold = [&] { return moment.hold_databases(world); };
  return (world.databases.local ? world.storage.at_rest(hold) : world.storage.flush().and_then(hold))
      .and_then([&] { return read_world_files(world); })
      .map([&](auto files) {
        moment.files_ = std::move(files);
        return std::move(moment);
      });
}

Result<void> Moment::read_chunks(const VisitRow& visit) const {
  if (!chunks_) {
    return SharedShelf::scan(home(), [&](LockId lock, Bytes record) {
      return visit(row_key(Part::shared_chunks, 0, value_of(lock)), record);
    });
  }
  Result<void> visited;
  const auto read = chunks_->values(store::everywhere, [&](ChunkPos pos, Bytes record) {
    return (visited = visit(row_key(Part::chunks, 0, morton::key_of(pos)), record)).has_value();
  });
  return visited ? read : visited;
}

Result<void> Moment::read_tables(const VisitRow& visit) const {
  Result<void> done;
  for (std::size_t table = 0; done && table < std::size(history::history_tables); ++table)
    done = read_table_rows(history_ ? *history_ : home(), Part::history, history::history_tables, table, {}, visit);
  for (std::size_t table = 0; table < std::size(players::shard_tables); ++table) {
    for (std::size_t shard = 0; done && shard < shard_count; ++shard) {
      const auto& server =
          *std::find_if(shards_.begin(), shards_.end(), [&](const auto& each) { return each.held[shard]; });
      done = read_table_rows(*server.connection, Part::players, players::shard_tables, table,
                             players::ids_of(static_cast<Shard>(shard)), visit);
    }
  }
  return done;
}

Result<void> Moment::read(const VisitRow& visit) const {
  Result<void> done;
  const auto add = [&](const std::string& key, Bytes value) {
    if (done) done = visit(key, value);
  };
  const auto materials = Catalog::materials(home());
  if (!materials) return fail(materials.error());

  add(row_key(Part::about), to_bytes(about_));
  for (std::size_t id = 0; id < materials->size(); ++id)
    add(row_key(Part::materials, 0, id), to_bytes(materials->all()[id]));
  if (done) done = read_chunks(visit);
  const auto add_entry = [&](const Entry& entry) { add(row_key(Part::entries, entry.key), bytes_of(entry.value)); };
  if (auto scanned = scan_entries(home(), chunks_ ? "entries" : "shared_entries", add_entry); !scanned) return scanned;
  for (const auto& [name, bytes] : files_) add(row_key(Part::files, name), bytes);
  if (done) done = read_tables(visit);
  if (!done || chunks_) return done;
  const auto read =
      Journal::read_tails(home(), [&](const auto& run) { add(row_key(Part::tails, 0, run->last), to_bytes(*run)); });
  return read ? done : read;
}

}  // namespace worldhold::world
