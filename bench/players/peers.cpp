#include "peers.hpp"

#include <atomic>
#include <thread>

#include "rows.hpp"
#include "worldhold/players/projection.hpp"

namespace worldhold::bench {
namespace {

using testing::must;
using Database = std::shared_ptr<sql::Database>;

constexpr std::string_view peer_tables =
    "CREATE TABLE purses (id {id}, coin BIGINT NOT NULL CHECK (coin >= 0), stone BIGINT NOT NULL CHECK (stone >= 0)) "
    "{often_updated};"
    "CREATE TABLE entries (request {id}, time_ms BIGINT NOT NULL, giver BIGINT NOT NULL, taker BIGINT NOT NULL,"
    " amount BIGINT NOT NULL, kind TEXT NOT NULL)";
constexpr std::string_view peer_functions = R"(
  CREATE FUNCTION trade(request BIGINT, a BIGINT, b BIGINT) RETURNS INT LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO entries VALUES (request, 0, a, b, 3, 'coin'), (request + 1, 0, b, a, 1, 'stone');
    UPDATE purses SET coin = coin + 3, stone = stone - 1 WHERE id = b;
    UPDATE purses SET coin = coin - 3, stone = stone + 1 WHERE id = a;
    RETURN 1; END $$;
  CREATE FUNCTION leg(request BIGINT, a BIGINT, b BIGINT, sign INT) RETURNS INT LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO entries VALUES (request, 0, a, b, 3, 'coin');
    UPDATE purses SET coin = coin + 3 * sign, stone = stone - sign WHERE id = a;
    RETURN 1; END $$)";

Database with_purses(Database database) {
  sql::Rows rows({sql::Type::integer});
  for (std::uint32_t index = 0; index < account_count; ++index) rows.add({index});
  must(database->write([&](sql::Connection& db) {
    must(db.script(peer_tables));
    if (db.engine() == sql::Engine::postgres) must(db.script(peer_functions));
    return db.run_bulk("INSERT INTO purses SELECT @1, 100000000, 100000000 {from}", rows).and_then([&] {
      return db.script("ANALYZE purses");
    });
  }));
  return database;
}

Database peer_on(const std::string& url) { return with_purses(must(sql::Database::postgres(fresh_schema(url)))); }

using Trade = std::function<void(std::int64_t request, std::uint32_t a, std::uint32_t b)>;

/// `connect` runs on each client's thread, and calls what it is given with that client's way to trade.
double best_rate(std::initializer_list<int> client_counts, Partners partners,
                 const std::function<void(const std::function<void(const Trade&)>&)>& connect) {
  constexpr double seconds = 2;
  std::atomic<std::int64_t> requests = 0;
  double best = 0;
  for (const int clients : client_counts) {
    std::atomic<bool> stop = false;
    std::vector<std::jthread> threads(clients);
    for (std::jthread& thread : threads) {
      thread = std::jthread(connect, [&](const Trade& trade) {
        for (Random random(requests += 2); !stop;) {
          const auto [a, b] = pick_partners(random, partners);
          trade(requests += 2, a, b);
        }
      });
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(400));
    const std::int64_t before = requests;
    std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
    best = std::max(best, static_cast<double>(requests - before) / 2 / seconds);
    stop = true;
  }
  return best;
}

}  // namespace

double sqlite_trades() {
  const testing::TempFolder folder;
  must(sql::Database::create_sqlite(folder / "peer.db"));
  const Database database = with_purses(sql::Database::sqlite(folder / "peer.db"));
  return best_rate({1}, Partners::uniform, [&](const auto& run) {
    run([&](std::int64_t request, std::uint32_t a, std::uint32_t b) {
      must(database->write([&](sql::Connection& db) {
        must(db.run("INSERT INTO entries VALUES ($1, 0, $2, $3, 3, 'coin'), ($1 + 1, 0, $3, $2, 1, 'stone')",
                    {request, a, b}));
        must(db.run("UPDATE purses SET coin = coin + 3, stone = stone - 1 WHERE id = $1", {b}));
        return db.run("UPDATE purses SET coin = coin - 3, stone = stone + 1 WHERE id = $1", {a});
      }));
    });
  });
}

double stored_function_trades(const std::string& url, Partners partners) {
  const Database database = peer_on(url);
  return best_rate({2, 8, 32}, partners, [&](const auto& run) {
    must(database->use([&](sql::Connection& db) {
      run([&](std::int64_t request, std::uint32_t a, std::uint32_t b) {
        must(db.run("SELECT trade($1, $2, $3)", {request, a, b}));
      });
      return Result<void>();
    }));
  });
}

double two_phase_trades(const std::vector<std::string>& urls) {
  const Database first = peer_on(urls[0]), second = peer_on(urls[1]);
  return best_rate({2, 8, 32}, Partners::across_servers, [&](const auto& run) {
    must(first->use([&](sql::Connection& one) {
      return second->use([&](sql::Connection& two) {
        run([&](std::int64_t request, std::uint32_t a, std::uint32_t b) {
          // One round trip a phase and server.
          constexpr const char* prepare = "BEGIN; SELECT leg({0}, {1}, {2}, {3}); PREPARE TRANSACTION 't{0}'";
          must(one.script(fmt::format(prepare, request, a, b, -1)));
          must(two.script(fmt::format(prepare, request, b, a, 1)));
          for (sql::Connection* db : {&one, &two}) must(db->script(fmt::format("COMMIT PREPARED 't{}'", request)));
        });
        return Result<void>();
      });
    }));
  });
}

std::pair<double, double> time_avatar_saves(const std::string& url) {
  constexpr std::uint32_t count = 10'000;
  const Database database = must(sql::Database::postgres(fresh_schema(url)));
  must(players::Shards::create(*database, "bench"));
  sql::Rows rows({sql::Type::integer, sql::Type::text});
  for (std::uint32_t index = 0; index < account_count; ++index) rows.add({account_id(index), std::to_string(index)});
  must(database->write([&](sql::Connection& db) {
    return db.run_bulk("INSERT INTO avatars SELECT @1, @1, @2, @2, 0, 0, '{}' {from}", rows);
  }));
  const auto shards = must(players::Shards::open(database, "bench"));
  players::Projection projection(*shards, 0);

  Random random(1);
  std::pair<double, double> best{1e9, 1e9};
  for (std::uint64_t round = 1; round <= 3; ++round) {
    std::vector<StoredAvatar> avatars(count);
    for (std::uint32_t index = 0; index < count; ++index) {
      std::string fields = "{";
      for (int quest = 0; fields.size() < 1830; ++quest)
        fields += fmt::format(R"("quest_{}":{{"stage":{},"seen":{}}},)", quest, random.below(9), random.below(99999));
      fields.back() = '}';
      avatars[index] = {.id = AvatarId{account_id(index * 10)},
                        .version = {1, 2 * round + 1},
                        .feet = Position{},
                        .fields = std::make_shared<const std::string>(fields)};
    }
    const Stopwatch theirs;
    must(database->use([&](sql::Connection& db) {
      for (const StoredAvatar& avatar : avatars) {
        must(db.run("UPDATE avatars SET count = $2, state = $3::text::json WHERE id = $1",
                    {avatar.id, 2 * round, *avatar.fields}));
      }
      return Result<void>();
    }));
    best.second = std::min(best.second, theirs.seconds());
    const Stopwatch ours;
    projection.save(avatars);
    must(projection.write());
    best.first = std::min(best.first, ours.seconds());
  }
  return best;
}

}  // namespace worldhold::bench
