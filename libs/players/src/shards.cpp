#include "worldhold/players/shards.hpp"

#include <fmt/core.h>

#include <future>

#include "schema.hpp"

namespace worldhold::players {
namespace {

/// False if some are not there.
Result<bool> read_positions(sql::Connection& db, std::string_view statement, const ShardSet& held,
                            Shards::Positions& positions) {
  ShardSet found;
  const auto note = [&](const sql::Row& row) {
    const auto shard = row.as<Shard>(0);
    found[shard] = held[shard];
    if (held[shard]) positions[shard] = row.as<JournalPosition>(1);
  };
  return db.run(statement, {}, note).map([&] { return found == held; });
}

}  // namespace

sql::Rows rows_of(const ShardSet& shards, std::uint64_t value) {
  sql::Rows rows({sql::Type::integer, sql::Type::integer});
  for (std::size_t shard = 0; shard < shard_count; ++shard) {
    if (shards[shard]) rows.add({shard, value});
  }
  return rows;
}

Result<void> enlist_server(sql::Database& database, const std::string& world_id, const std::string& name) {
  const auto sign = [&](sql::Connection& db) { return db.run("INSERT INTO server VALUES ($1, $2)", {world_id, name}); };
  const auto verify = [&](sql::Connection& db) {
    Result<void> verdict = fail(Errc::invalid_argument, "it belongs to another world");
    const auto read = db.run("SELECT name FROM server WHERE world = $1", {world_id}, [&](const sql::Row& row) {
      verdict = row.text(0) == name
                    ? Result<void>()
                    : fail(Errc::invalid_argument, fmt::format("it is this world's server '{}'", row.text(0)));
    });
    return read ? verdict : read;
  };
  return database.migrate("shards", shard_schema, sign).and_then([&] { return database.use(verify); });
}

Result<void> Shards::create(sql::Database& home, const std::string& world_id) {
  const auto hold_all = [all = rows_of(ShardSet().set(), 0)](sql::Connection& db) {
    return db.run_bulk("INSERT INTO shards SELECT @1, @2, 0, 0 {from}", all).and_then([&] {
      return db.run_bulk("INSERT INTO shard_map SELECT @1, 'home', @2 {from}", all);
    });
  };
  return enlist_server(home, world_id, home_server).and_then([&] {
    return home.migrate("shard map", map_schema, hold_all);
  });
}

Result<std::unique_ptr<Shards>> Shards::open(std::shared_ptr<sql::Database> home, std::string world_id) {
  const auto version = home->schema_version("shard map");
  if (!version) return fail(version.error());
  if (*version == 0) return fail(Errc::not_found, home->name() + " holds no players");
  auto shards = std::make_unique<Shards>(std::move(home), std::move(world_id));
  const auto settled = create(*shards->home_, shards->world_id_).and_then([&] { return shards->settle(); });
  if (!settled) return fail(settled.error());
  return shards;
}

const Shards::Server& Shards::server_of(Shard shard) const {
  return std::find_if(servers_.begin(), servers_.end(), [&](const auto& entry) { return entry.second.held[shard]; })
      ->second;
}

tl::unexpected<Error> Shards::not_held() {
  unsettled_ = true;
  return fail(Errc::unavailable, "it does not hold a shard that the map puts there");
}

Result<std::shared_lock<std::shared_mutex>> Shards::begin_writing() {
  if (unsettled_) {
    const auto alone = writing_.close();
    if (const auto settled = settle(); !settled) return fail(settled.error());
  }
  return writing_.share();
}

Result<void> Shards::read(Shard shard, const sql::Work& work) {
  const auto lock = reading_.share();
  return server_of(shard).database->use(work);
}

Result<void> Shards::write(Shard shard, const sql::Work& work) {
  const auto lock = begin_writing();
  if (!lock) return fail(lock.error());
  return server_of(shard).database->write([&](sql::Connection& db) -> Result<void> {
    bool held = false;
    const auto locked = db.run("SELECT 1 FROM shards WHERE shard = $1 AND frozen = 0 {share}", {shard},
                               [&](const sql::Row&) { held = true; });
    return !locked ? locked : held ? work(db) : not_held();
  });
}

Result<void> Shards::read_ids(std::string_view statement, std::span<const std::uint64_t> ids, const sql::Visit& visit) {
  const auto lock = reading_.share();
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

Result<void> Shards::read_everywhere(std::string_view statement, std::initializer_list<sql::Value> parameters,
                                     const sql::Visit& visit) {
  const auto lock = reading_.share();
  for (const auto& entry : servers_) {
    const Server& server = entry.second;
    if (server.held.none()) continue;
    auto read = server.database->use([&](sql::Connection& db) {
      return db.run(statement, parameters, [&](const sql::Row& row) {
        if (server.held[shard_of(row.integer(0))]) visit(row);
      });
    });
    if (!read) return read;
  }
  return {};
}

Result<void> Shards::project(JournalPosition position, const Projection& work) {
  return write_each([&](sql::Connection& db, const ShardSet& held) {
    Positions reached{};
    return read_positions(db, "SELECT shard, position FROM shards WHERE frozen = 0 ORDER BY shard {exclude}", held,
                          reached)
        .and_then([&](bool all) { return all ? work(db, held, reached) : not_held(); })
        .and_then([&] {
          return db.run_bulk("UPDATE shards SET position = @2 {from} WHERE shard = @1 AND position < @2",
                             rows_of(held, position));
        });
  });
}

Result<void> Shards::pass_gate(std::string_view lock, const std::function<Result<void>()>& work) {
  if (list().size() == 1) return work();
  return home_->write([&](sql::Connection& db) {
    return db.script("SET LOCAL idle_in_transaction_session_timeout = 0")
        .and_then([&] { return db.run(fmt::format("SELECT 1 FROM server {}", lock)); })
        .and_then(work);
  });
}

Result<void> Shards::project(const std::function<Result<void>(sql::Connection&, const ShardSet&)>& work) {
  const auto write = [&](sql::Connection& db, const ShardSet& held) {
    Positions unused{};
    return read_positions(db, "SELECT shard, position FROM shards WHERE frozen = 0 ORDER BY shard {share}", held,
                          unused)
        .and_then([&](bool all) { return all ? work(db, held) : not_held(); });
  };
  return pass_gate("{share}", [&] { return write_each(write); });
}

Result<std::string> Shards::world_of(sql::Database& home) {
  std::string id;
  const auto read = [&](sql::Connection& db) {
    return db.run("SELECT world FROM server", {}, [&](const sql::Row& row) { id = row.text(0); });
  };
  return home.use(read).map([&] { return id; });
}

Result<void> Shards::disconnect(const std::string& owner) {
  const auto lock = reading_.share();
  for (const auto& [name, server] : servers_) {
    if (name != home_server && server.held.none()) continue;
    if (auto ended = server.database->disconnect(owner); !ended) return ended;
  }
  return {};
}

Result<void> Shards::write_each(const std::function<Result<void>(sql::Connection&, const ShardSet&)>& work) {
  const auto lock = begin_writing();
  if (!lock) return fail(lock.error());
  const auto project_on = [&](const Server& server) {
    return server.database->write([&](sql::Connection& db) { return work(db, server.held); });
  };
  std::vector<std::future<Result<void>>> writes;
  for (const auto& [name, server] : servers_) {
    if (server.held.none()) continue;
    // The first runs on this thread, so that a world with one server starts none.
    writes.push_back(
        std::async(writes.empty() ? std::launch::deferred : std::launch::async, project_on, std::cref(server)));
  }
  Result<void> result;
  for (auto& write : writes) {
    const Result<void> written = write.get();
    if (result) result = written;
  }
  return result;
}

Result<Shards::Positions> Shards::positions() {
  const auto lock = reading_.share();
  Positions positions{};
  for (const auto& entry : servers_) {
    if (entry.second.held.none()) continue;
    const auto read = entry.second.database->use([&](sql::Connection& db) {
      return read_positions(db, "SELECT shard, position FROM shards", entry.second.held, positions)
          .and_then([&](bool all) { return all ? Result<void>() : not_held(); });
    });
    if (!read) return fail(read.error());
  }
  return positions;
}

Result<std::vector<Shards::Snapshot>> Shards::snapshots() {
  std::vector<Snapshot> snapshots;
  const auto take = [&]() -> Result<void> {
    const auto lock = reading_.share();
    for (const auto& [name, server] : servers_) {
      if (server.held.none() && name != home_server) continue;
      auto connection = server.database->snapshot();
      if (!connection) return fail(connection.error());
      snapshots.push_back({std::move(*connection), server.held});
      if (name == home_server) std::swap(snapshots.front(), snapshots.back());
    }
    return {};
  };
  return pass_gate("{lock}", take).map([&] { return std::move(snapshots); });
}

std::vector<Shards::Listed> Shards::list() {
  const auto lock = reading_.share();
  std::vector<Listed> listed;
  listed.reserve(servers_.size());
  for (const auto& [name, server] : servers_) listed.push_back({name, server.database->name(), server.held});
  return listed;
}

}  // namespace worldhold::players
