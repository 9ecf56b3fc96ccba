#include "worldhold/players/shards.hpp"

#include <fmt/core.h>

#include "schema.hpp"

namespace worldhold::players {
namespace {

sql::Rows rows_of(const ShardSet& shards, JournalPosition position) {
  sql::Rows rows({sql::Type::integer, sql::Type::integer});
  for (std::size_t shard = 0; shard < shard_count; ++shard) {
    if (shards[shard]) rows.add({shard, position});
  }
  return rows;
}

tl::unexpected<Error> not_held() { return fail(Errc::unavailable, "it does not hold a shard that the map puts there"); }

Result<void> read_positions(sql::Connection& db, std::string_view statement, const ShardSet& held,
                            Shards::Positions& positions) {
  ShardSet found;
  const auto read = db.run(statement, {}, [&](const sql::Row& row) {
    const auto shard = row.as<Shard>(0);
    found[shard] = held[shard];
    if (held[shard]) positions[shard] = row.as<JournalPosition>(1);
  });
  return !read || found == held ? read : not_held();
}

}  // namespace

Result<void> Shards::create(sql::Database& home) {
  const sql::Rows all = rows_of(ShardSet().set(), 0);
  const auto hold_all = [&](sql::Connection& db) {
    return db.run_bulk("INSERT INTO shards SELECT @1, @2, 0 {from}", all);
  };
  const auto map_all = [&](sql::Connection& db) {
    return db.run_bulk("INSERT INTO shard_map SELECT @1, 'home', @2 {from}", all);
  };
  return home.migrate("shards", shard_schema, hold_all).and_then([&] {
    return home.migrate("shard map", map_schema, map_all);
  });
}

Result<std::unique_ptr<Shards>> Shards::open(std::shared_ptr<sql::Database> home) {
  const auto version = home->schema_version("shard map");
  if (!version) return fail(version.error());
  if (*version == 0) return fail(Errc::not_found, home->name() + " holds no players");
  auto shards = std::make_unique<Shards>(std::move(home));
  const auto loaded = shards->home_->migrate("shard map", map_schema).and_then([&] { return shards->load_map(); });
  if (!loaded) return fail(loaded.error());
  return shards;
}

Result<void> Shards::load_map() {
  servers_[std::string(home_server)] = {home_, ShardSet().set()};
  return home_->migrate("shards", shard_schema);
}

const Shards::Server& Shards::server_of(Shard shard) const {
  return std::find_if(servers_.begin(), servers_.end(), [&](const auto& entry) { return entry.second.held[shard]; })
      ->second;
}

Result<void> Shards::read(Shard shard, const sql::Work& work) { return server_of(shard).database->use(work); }

Result<void> Shards::write(Shard shard, const sql::Work& work) {
  return server_of(shard).database->write([&](sql::Connection& db) -> Result<void> {
    bool held = false;
    const auto locked = db.run("SELECT 1 FROM shards WHERE shard = $1 AND frozen = 0 {share}", {shard},
                               [&](const sql::Row&) { held = true; });
    return !locked ? locked : held ? work(db) : not_held();
  });
}

Result<void> Shards::read_ids(std::string_view statement, std::span<const std::uint64_t> ids, const sql::Visit& visit) {
  sql::Rows rows({sql::Type::integer});
  for (const auto& [name, server] : servers_) {
    rows.clear();
    for (const std::uint64_t id : ids) {
      if (server.held[shard_of(id)]) rows.add({id});
    }
    if (rows.empty()) continue;
    auto read = server.database->use([&](sql::Connection& db) { return db.run_bulk(statement, rows, visit); });
    if (!read) return read;
  }
  return {};
}

Result<void> Shards::project(JournalPosition position, const Projection& work) {
  Result<void> result;
  for (const auto& entry : servers_) {
    const Server& server = entry.second;
    if (server.held.none()) continue;
    const auto written = server.database->write([&](sql::Connection& db) {
      Positions reached{};
      return read_positions(db, "SELECT shard, position FROM shards WHERE frozen = 0 {exclude}", server.held, reached)
          .and_then([&] { return work(db, server.held, reached); })
          .and_then([&] {
            return db.run_bulk("UPDATE shards SET position = @2 {from} WHERE shard = @1 AND position < @2",
                               rows_of(server.held, position));
          });
    });
    if (result) result = written;
  }
  return result;
}

Result<Shards::Positions> Shards::positions() {
  Positions positions{};
  for (const auto& entry : servers_) {
    const auto read = entry.second.database->use([&](sql::Connection& db) {
      return read_positions(db, "SELECT shard, position FROM shards", entry.second.held, positions);
    });
    if (!read) return fail(read.error());
  }
  return positions;
}

}  // namespace worldhold::players
