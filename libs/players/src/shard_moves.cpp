#include <fmt/core.h>

#include "schema.hpp"
#include "worldhold/model/text.hpp"

// The map alone says where a shard is, and changes in one statement. A move freezes the shard, copies it, flips the map
// and settles; settling thaws what the map has kept, and deletes what it has not. So no step needs a note of its own.
// Each settling raises the shards' turns, which keeps a dead process's last statement from flipping or deleting late.
namespace worldhold::players {
namespace {

Result<void> clear_shard(sql::Connection& db, Shard shard) {
  for (const sql::Table& table : shard_tables) {
    auto deleted = db.run(fmt::format("DELETE FROM {} WHERE id BETWEEN $1 AND $2", table.name),
                          {ids_of(shard).first, ids_of(shard).last});
    if (!deleted) return deleted;
  }
  return db.run("DELETE FROM shards WHERE shard = $1", {shard});
}

Result<void> copy_shard(sql::Connection& from, sql::Connection& to, Shard shard, std::int64_t turn) {
  std::optional<JournalPosition> position;
  auto done = from.run("SELECT position FROM shards WHERE shard = $1", {shard},
                       [&](const sql::Row& row) { position = row.as<JournalPosition>(0); });
  if (done && !position) return fail(Errc::conflict, fmt::format("shard {} has gone from its server", shard));
  done = done.and_then([&] { return clear_shard(to, shard); });
  for (const sql::Table& table : shard_tables)
    done = done.and_then([&] { return sql::copy_table(from, to, table, ids_of(shard)); });
  return done.and_then([&] { return to.run("INSERT INTO shards VALUES ($1, $2, $3, 0)", {shard, *position, turn}); });
}

}  // namespace

Result<void> Shards::load_map() {
  std::map<std::string, std::string> urls;
  std::map<std::string, Server> servers{{home_server, {home_}}};
  auto turns = turns_;
  auto read = home_->write([&](sql::Connection& db) {
    return db
        .run("UPDATE shard_map SET turn = turn + 1 RETURNING shard, server, turn", {},
             [&](const sql::Row& row) {
               servers[std::string(row.text(1))].held[row.as<Shard>(0)] = true;
               turns[row.as<Shard>(0)] = row.integer(2);
             })
        .and_then([&] {
          return db.run("SELECT name, url FROM servers", {},
                        [&](const sql::Row& row) { urls.emplace(row.text(0), row.text(1)); });
        });
  });
  if (!read) return read;
  for (const auto& [name, url] : urls) {
    const auto database =
        servers_.contains(name) ? servers_.at(name).database : sql::Database::postgres(url, home_->owner());
    if (!database) return fail(database.error());
    servers[name].database = *database;
  }
  ShardSet placed;
  for (const auto& [name, server] : servers) placed |= server.database ? server.held : ShardSet();
  if (!placed.all()) return fail(Errc::corrupt, home_->name() + ": the map of shards is damaged");
  const auto alone = reading_.close();
  servers_ = std::move(servers);
  turns_ = turns;
  return {};
}

Result<void> Shards::tidy(const std::string& name, const Server& server) {
  return enlist_server(*server.database, world_id_, name).and_then([&] {
    return server.database->write([&](sql::Connection& db) {
      ShardSet thaw;
      std::vector<Shard> leftovers;
      auto done = db.run("SELECT shard, turn, frozen FROM shards ORDER BY shard {lock}", {}, [&](const sql::Row& row) {
        const auto shard = row.as<Shard>(0);
        thaw[shard] = server.held[shard] && row.integer(2) != 0;
        if (!server.held[shard] && row.integer(1) < turns_[shard]) leftovers.push_back(shard);
      });
      for (const Shard shard : leftovers) done = done.and_then([&] { return clear_shard(db, shard); });
      return done.and_then(
          [&] { return db.run_bulk("UPDATE shards SET frozen = @2 {from} WHERE shard = @1", rows_of(thaw, 0)); });
    });
  });
}

Result<void> Shards::settle() {
  unsettled_ = true;
  if (auto loaded = load_map(); !loaded) return loaded;
  for (const auto& [name, server] : servers_) {
    // A server that holds nothing may be away: what it has left over is never read.
    if (auto tidied = tidy(name, server); !tidied && server.held.any()) return tidied;
  }
  unsettled_ = false;
  return {};
}

Result<void> Shards::add_server(const std::string& name, const std::string& url) {
  if (home_->engine() != sql::Engine::postgres) {
    return fail(Errc::invalid_argument, "shards need PostgreSQL: first move the world there with `worldhold database`");
  }
  if (name.empty() || name.size() > 64 || !is_plain_text(name) || !is_plain_text(url)) {
    return fail(Errc::invalid_argument, "a server's name takes 1 to 64 bytes of text");
  }
  const auto database = sql::Database::postgres(url);
  if (!database) return fail(database.error());
  const auto alone = writing_.close();
  if (servers_.contains(name)) return fail(Errc::conflict, fmt::format("there is a server '{}' already", name));
  return enlist_server(**database, world_id_, name)
      .and_then([&] {
        return home_->write([&](sql::Connection& db) {
          return db.run("INSERT INTO servers VALUES ($1, $2)", {name, url});
        });
      })
      .and_then([&] { return settle(); });
}

Result<void> Shards::hand_over(Shard shard, const Server& from, const std::string& to) {
  const auto freeze = [&](sql::Connection& db) {
    return db.run("SELECT 1 FROM shards WHERE shard = $1 {lock}", {shard}).and_then([&] {
      return db.run("UPDATE shards SET frozen = 1 WHERE shard = $1", {shard});
    });
  };
  const auto copy = [&](sql::Connection& target) {
    return from.database->use(
        [&](sql::Connection& source) { return copy_shard(source, target, shard, turns_[shard]); });
  };
  const auto flip = [&](sql::Connection& db) {
    Result<void> verdict = fail(Errc::conflict, "another process has taken the map of shards over");
    const auto ran = db.run("UPDATE shard_map SET server = $2 WHERE shard = $1 AND turn = $3 RETURNING 1",
                            {shard, to, turns_[shard]}, [&](const sql::Row&) { verdict = {}; });
    return ran ? verdict : ran;
  };
  sql::Database& target = *servers_.at(to).database;
  return enlist_server(target, world_id_, to)
      .and_then([&] { return from.database->write(freeze); })
      .and_then([&] { return target.write(copy); })
      .and_then([&] { return home_->write(flip); });
}

Result<void> Shards::move(Shard shard, const std::string& server) {
  const auto alone = writing_.close();
  if (auto settled = unsettled_ ? settle() : Result<void>(); !settled) return settled;
  if (!servers_.contains(server)) {
    return fail(Errc::not_found, fmt::format("there is no server '{}'; `worldhold shards add` adds one", server));
  }
  if (servers_.at(server).held[shard]) return {};
  const Result<void> handed = hand_over(shard, server_of(shard), server);
  const Result<void> settled = settle();
  return handed ? settled : handed;
}

Result<std::size_t> Shards::rebalance(const std::function<Result<void>()>& may_move) {
  for (std::size_t moves = 0;; ++moves) {
    const std::vector<Listed> servers = list();
    const auto [poorest, richest] =
        std::minmax_element(servers.begin(), servers.end(),
                            [](const Listed& a, const Listed& b) { return a.held.count() < b.held.count(); });
    if (richest->held.count() <= poorest->held.count() + 1) return moves;
    Shard last = shard_count - 1;
    while (!richest->held[last]) --last;
    if (const auto moved = may_move().and_then([&, to = poorest->name] { return move(last, to); }); !moved)
      return fail(moved.error());
  }
}

Result<void> Shards::copy_to(sql::Database& home) {
  const auto alone = writing_.close();
  return home.write([&](sql::Connection& target) {
    Result<void> done;
    for (std::size_t index = 0; index < shard_count && done; ++index) {
      const auto shard = static_cast<Shard>(index);
      done =
          server_of(shard).database->use([&](sql::Connection& source) { return copy_shard(source, target, shard, 0); });
    }
    return done;
  });
}

}  // namespace worldhold::players
