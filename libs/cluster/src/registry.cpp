#include "worldhold/cluster/registry.hpp"
#include <fmt/format.h>

namespace worldhold::cluster {

namespace {

using sql::Type;

// Each counter has a table to itself, so that a frozen server's row lock holds up as little as may be.
constexpr std::string_view cluster_schema[] = {
    "CREATE TABLE cluster (newest BIGINT NOT NULL, region_bits BIGINT NOT NULL, closed BIGINT NOT NULL);"
    "CREATE TABLE members (id {id}, journal BIGINT NOT NULL, mark TEXT NOT NULL, url TEXT NOT NULL,"
    " simulates BIGINT NOT NULL, takes_clients BIGINT NOT NULL, draining BIGINT NOT NULL DEFAULT 0,"
    " fenced BIGINT NOT NULL DEFAULT 0, beat BIGINT NOT NULL DEFAULT 0, hears BIGINT NOT NULL DEFAULT 1,"
    " entries_read BIGINT NOT NULL DEFAULT 0, players BIGINT NOT NULL DEFAULT 0) {often_updated};"
    "CREATE TABLE locks (id {id}, node BIGINT NOT NULL) {often_updated};"
    "CREATE TABLE leases (x BIGINT NOT NULL, z BIGINT NOT NULL, node BIGINT NOT NULL, PRIMARY KEY (x, z));"
    "CREATE TABLE leases_turn (turn BIGINT NOT NULL);"
    "INSERT INTO leases_turn VALUES (0)",
};

tl::unexpected<Error> cluster_closed() {
  return fail(Errc::invalid_argument, "its world has left the cluster, and now lives in one server's folder");
}

Result<Roll> read_roll(sql::Connection& db) {
  Roll roll;
  const char* clock =
      db.engine() == sql::Engine::postgres ? "(extract(epoch FROM clock_timestamp()) * 1000000)::int8" : "0";
  const auto note = [&](const sql::Row& row) {
    roll.newest = row.as<NodeId>(0);
    roll.leases_turn = row.as<std::uint64_t>(1);
    roll.time_us = row.integer(2);
    // Without members there is still one row.
    if (row.integer(3) == 0) return;
    roll.members.push_back({row.as<NodeId>(3),
                            row.as<std::uint32_t>(4),
                            std::string(row.text(5)),
                            {std::string(row.text(6)), row.as<bool>(7), row.as<bool>(8)},
                            row.as<bool>(9),
                            row.as<bool>(10),
                            row.as<std::uint64_t>(11),
                            row.as<bool>(12),
                            row.as<std::uint64_t>(13),
                            row.as<std::uint64_t>(14)});
  };
  return db
      .run(fmt::format("SELECT newest, turn, {}, members.* FROM cluster CROSS JOIN leases_turn LEFT JOIN members ON "
                       "true ORDER BY id",
                       clock),
           {}, note)
      .map([&] { return std::move(roll); });
}

sql::Rows rows_of_locks(std::span<const Registry::Holding> holdings) {
  sql::Rows rows({Type::integer, Type::integer});
  for (const auto& [lock, node] : holdings) rows.add({lock, node});
  return rows;
}

Result<void> delete_locks(sql::Connection& db, std::span<const Registry::Holding> holdings) {
  return db.run_bulk("DELETE FROM locks WHERE (id, node) IN ({rows})", rows_of_locks(holdings));
}

}  // namespace

const Member* Roll::find(NodeId id) const {
  const auto found =
      std::find_if(members.begin(), members.end(), [id](const Member& member) { return member.id == id; });
  return found == members.end() ? nullptr : &*found;
}

Result<void> Registry::create(sql::Database& database, NodeId newest, int region_bits) {
  return database.migrate("cluster", cluster_schema, [&](sql::Connection& db) {
    return db.run("INSERT INTO cluster VALUES ($1, $2, 0)", {newest, region_bits});
  });
}

Result<bool> Registry::exists(sql::Database& database) {
  return database.schema_version("cluster").map([](std::size_t version) { return version != 0; });
}

Result<Registry> Registry::open(std::shared_ptr<sql::Database> database) {
  const auto there = exists(*database);
  if (!there) return fail(there.error());
  if (!*there)
    return fail(Errc::not_found, database->name() + " holds no cluster; `worldhold cluster enter` moves a world there");
  Registry registry(std::move(database));
  return registry.database_->migrate("cluster", cluster_schema)
      .and_then([&] {
        return registry.run("SELECT region_bits, closed FROM cluster", {}, [&](const sql::Row& row) {
          registry.region_bits_ = row.as<int>(0);
          registry.closed_ = row.as<bool>(1);
        });
      })
      .map([&] { return registry; });
}

Result<void> Registry::run(std::string_view statement, std::initializer_list<sql::Value> parameters,
                           const sql::Visit& visit) const {
  return database_->use([&](sql::Connection& db) { return db.run(statement, parameters, visit); });
}

Result<Member> Registry::join(const Profile& profile) const {
  Member self{.mark = database_->owner(), .profile = profile, .hears = true};
  const auto enter = [&](sql::Connection& db) -> Result<void> {
    bool open = false;
    const auto roll =
        db.run("UPDATE cluster SET newest = newest WHERE closed = 0 RETURNING 1", {}, [&](const sql::Row&) {
            open = true;
          }).and_then([&] { return read_roll(db); });
    if (!roll) return fail(roll.error());
    if (!open) return cluster_closed();
    const auto any = [&](const auto& test) { return std::any_of(roll->members.begin(), roll->members.end(), test); };
    self.id = roll->newest;
    do self.id = NodeId{value_of(self.id) + 1};
    while (any([&](const Member& other) { return tag_of(other.id) == tag_of(self.id); }));
    for (self.journal = 1; any([&](const Member& other) { return other.journal == self.journal; });) ++self.journal;
    if (self.journal > UINT8_MAX) return fail(Errc::unavailable, "a cluster has at most 255 servers");
    return db.run("UPDATE cluster SET newest = $1", {self.id}).and_then([&] {
      return db.run(
          "INSERT INTO members (id, journal, mark, url, simulates, takes_clients) VALUES ($1, $2, $3, $4, $5, $6)",
          {self.id, self.journal, self.mark, profile.url, profile.simulates, profile.takes_clients});
    });
  };
  return database_->write(enter).map([&] { return self; });
}

Result<void> Registry::beat(const Member& member) const {
  return run("UPDATE members SET beat = $2, hears = $3, entries_read = $4, players = $5 WHERE id = $1 AND fenced = 0",
             {member.id, member.beat, member.hears, member.entries_read, member.players});
}

Result<Roll> Registry::roll() const {
  Roll roll;
  return database_
      ->use([&](sql::Connection& db) { return read_roll(db).map([&](Roll read) { roll = std::move(read); }); })
      .map([&] { return std::move(roll); });
}

Result<void> Registry::drain(NodeId id) const { return run("UPDATE members SET draining = 1 WHERE id = $1", {id}); }

Result<void> Registry::fence(NodeId id) const { return run("UPDATE members SET fenced = 1 WHERE id = $1", {id}); }

Result<void> Registry::remove(NodeId id) const { return run("DELETE FROM members WHERE id = $1", {id}); }

Result<void> Registry::close(NodeId last) const {
  return database_->write([&](sql::Connection& db) {
    return db.run("UPDATE cluster SET closed = 1")
        .and_then([&] { return read_roll(db); })
        .and_then([&](const Roll& roll) -> Result<void> {
          if (roll.members.size() == 1 && roll.members.front().id == last) return {};
          return fail(Errc::unavailable, "servers of the cluster are still running: stop them first");
        });
  });
}

Result<void> Registry::check_member(sql::Connection& db, NodeId id) {
  Result<void> verdict = fail(Errc::conflict, "the cluster has given this server up");
  const auto read = db.run("SELECT 1 FROM members WHERE id = $1 AND fenced = 0 {share}", {id},
                           [&](const sql::Row&) { verdict = {}; });
  return read ? verdict : read;
}

// In order, so that two servers never wait for each other.
Result<void> Registry::take_locks(sql::Connection& db, NodeId self, std::vector<LockId> locks) {
  std::sort(locks.begin(), locks.end());
  sql::Rows rows({Type::integer, Type::integer});
  for (const LockId lock : locks) rows.add({lock, self});
  return db.run_bulk("INSERT INTO locks {rows} ON CONFLICT DO NOTHING", rows);
}

// Always in a transaction: a lone statement whose reply was lost might run after the next, and give a lock away twice.
Result<std::vector<Registry::Holding>> Registry::trade_locks(NodeId self, std::vector<LockId> wanted,
                                                             std::span<const Holding> given) const {
  sql::Rows asked({Type::integer}), passed({Type::integer, Type::integer, Type::integer});
  std::vector<Holding> freed, holdings;
  for (const LockId lock : wanted) asked.add({lock});
  for (const auto& [lock, to] : given) to == NodeId{} ? freed.push_back({lock, self}) : passed.add({lock, to, self});
  const auto note = [&](const sql::Row& row) { holdings.push_back({row.as<LockId>(0), row.as<NodeId>(1)}); };
  const auto trade = [&](sql::Connection& db) {
    return take_locks(db, self, std::move(wanted))
        .and_then([&] { return db.run_bulk("SELECT id, node FROM locks WHERE id IN ({rows})", asked, note); })
        .and_then([&] { return db.run_bulk("UPDATE locks SET node = @2 {from} WHERE id = @1 AND node = @3", passed); })
        .and_then([&] { return delete_locks(db, freed); });
  };
  return database_->write(trade).map([&] { return std::move(holdings); });
}

Result<void> Registry::free_locks(std::span<const Holding> void_ones) const {
  return database_->write([&](sql::Connection& db) { return delete_locks(db, void_ones); });
}

Result<void> Registry::free_all_locks(NodeId gone) const {
  return run("DELETE FROM locks WHERE id IN (SELECT id FROM locks WHERE node = $1 {lock_free})", {gone});
}

Result<std::vector<Lease>> Registry::leases() const {
  std::vector<Lease> leases;
  const auto note = [&](const sql::Row& row) {
    leases.push_back({{row.as<std::int32_t>(0), row.as<std::int32_t>(1)}, row.as<NodeId>(2)});
  };
  return run("SELECT x, z, node FROM leases ORDER BY x, z", {}, note).map([&] { return std::move(leases); });
}

Result<void> Registry::set_leases(NodeId self, std::uint64_t turn, std::span<const Lease> leases) const {
  sql::Rows rows({Type::integer, Type::integer, Type::integer});
  for (const Lease& lease : leases) rows.add({lease.region.x, lease.region.z, lease.node});
  return database_->write([&](sql::Connection& db) {
    Result<void> current = fail(Errc::conflict, "another server has moved regions meanwhile");
    return check_member(db, self)
        .and_then([&] {
          return db.run("UPDATE leases_turn SET turn = turn + 1 WHERE turn = $1 RETURNING 1", {turn},
                        [&](const sql::Row&) { current = {}; });
        })
        .and_then([&] { return current; })
        .and_then([&] { return db.run("DELETE FROM leases"); })
        .and_then([&] { return db.run_bulk("INSERT INTO leases {rows}", rows); });
  });
}

}  // namespace worldhold::cluster
