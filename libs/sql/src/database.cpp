#include "worldhold/sql/database.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "engines.hpp"

namespace worldhold::sql {
namespace {

constexpr std::size_t idle_connections_max = 8;
constexpr std::int64_t migration_lock = 0x7768'6d69'6772'6174;  // Any number that other programs do not use.

Result<std::size_t> steps_taken(Connection& db, std::string_view part) {
  bool any = false;
  std::size_t version = 0;
  auto read = db.run(db.engine() == Engine::sqlite ? "SELECT 1 FROM sqlite_schema WHERE name = 'schemas'"
                                                   : "SELECT 1 WHERE to_regclass('schemas') IS NOT NULL",
                     {}, [&](const Row&) { any = true; });
  if (any) {
    read = db.run("SELECT version FROM schemas WHERE part = $1", {part},
                  [&](const Row& row) { version = row.as<std::size_t>(0); });
  }
  return read.map([&] { return version; });
}

Result<void> named(const std::string& name, const Result<void>& result) {
  return result ? result : fail(name, result.error());
}

}  // namespace

Result<void> transact(Connection& connection, std::string_view begin, const Work& work) {
  auto result = connection.run(begin).and_then([&] { return work(connection); }).and_then([&] {
    return connection.run("COMMIT");
  });
  // If this fails too, the transaction or the connection has gone already.
  if (!result) (void)connection.script("ROLLBACK");
  return result;
}

Result<void> with_large_cache(Connection& db, const Work& work) {
  if (db.engine() == Engine::postgres) return work(db);
  const auto done = db.script("PRAGMA cache_size = -65536").and_then([&] { return work(db); });
  // SQLite's default, in KiB too. It frees the pages beyond that.
  const auto shrunk = db.script("PRAGMA cache_size = -2000");
  return done ? shrunk : done;
}

Database::Database(Engine engine, std::string name, Connect connect, std::string owner)
    : engine_(engine), name_(std::move(name)), owner_(std::move(owner)), connect_(std::move(connect)) {}

Result<void> Database::create_sqlite(const std::filesystem::path& file) {
  const int made = ::open(file.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600);
  if (made < 0) {
    return fail(Errc::io, fmt::format("cannot make {}: {}", file.string(), std::generic_category().message(errno)));
  }
  ::close(made);
  return sqlite(file)->use([](Connection& db) {
    // With auto_vacuum the file shrinks when rows go.
    return db.script("PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL");
  });
}

std::shared_ptr<Database> Database::sqlite(const std::filesystem::path& file) {
  return std::make_shared<Database>(Engine::sqlite, file.string(), [file] { return connect_sqlite(file); });
}

Result<std::shared_ptr<Database>> Database::postgres(const std::string& url, const std::string& owner) {
  const auto connect = [url, owner, first_host = std::make_shared<std::atomic<std::size_t>>()] {
    auto connection = connect_postgres(url, *first_host);
    if (!connection || owner.empty()) return connection;
    return (*connection)->run("SELECT set_config('application_name', $1, false)", {owner}).map([&] {
      return std::move(*connection);
    });
  };
  return describe_postgres(url).map([&](const std::string& where) {
    return std::make_shared<Database>(Engine::postgres, "PostgreSQL at " + where, connect, owner);
  });
}

Result<bool> Database::has_connections_of(const std::string& owner) {
  bool any = engine_ == Engine::sqlite;
  const auto look = [&](Connection& db) {
    return db.run("SELECT 1 FROM pg_stat_activity WHERE application_name = $1", {owner},
                  [&](const Row&) { any = true; });
  };
  return (any ? Result<void>() : use(look)).map([&] { return any; });
}

Result<void> Database::disconnect(const std::string& owner) {
  if (engine_ == Engine::sqlite) return {};
  return use([&](Connection& db) {
    return db.run("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = $1", {owner});
  });
}

Result<std::unique_ptr<Connection>> Database::take_connection() {
  std::unique_lock lock(pool_mutex_);
  while (!idle_.empty()) {
    auto connection = std::move(idle_.back());
    idle_.pop_back();
    if (connection->usable()) return connection;
  }
  lock.unlock();
  return connect_();
}

Result<void> Database::use(const Work& work) {
  auto connection = take_connection();
  if (!connection) return fail(name_, connection.error());
  const Result<void> result = work(**connection);
  const std::lock_guard lock(pool_mutex_);
  if (idle_.size() < idle_connections_max) idle_.push_back(std::move(*connection));
  return named(name_, result);
}

Result<void> Database::read(const Work& work) {
  const char* begin = engine_ == Engine::sqlite ? "BEGIN" : "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";
  return use([&](Connection& db) { return transact(db, begin, work); });
}

Result<void> Database::write(const Work& work) {
  if (engine_ == Engine::postgres) return use([&](Connection& db) { return transact(db, "BEGIN", work); });
  const std::lock_guard lock(sqlite_writer_mutex_);
  if (!sqlite_writer_) {
    auto connection = take_connection();
    if (!connection) return fail(name_, connection.error());
    sqlite_writer_ = std::move(*connection);
  }
  return named(name_, transact(*sqlite_writer_, "BEGIN IMMEDIATE", work));
}

Result<std::unique_ptr<Connection>> Database::snapshot() {
  auto connection = take_connection();
  if (!connection) return fail(name_, connection.error());
  // The snapshot is taken by the first read, not by BEGIN.
  const auto begun =
      (*connection)
          ->script(engine_ == Engine::sqlite ? "BEGIN; SELECT count(*) FROM sqlite_schema"
                                             : "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SELECT 1;"
                                               "SET LOCAL idle_in_transaction_session_timeout = 0");
  if (!begun) return fail(name_, begun.error());
  return connection;
}

Result<std::size_t> Database::schema_version(std::string_view part) {
  return get([&](Connection& db) { return steps_taken(db, part); });
}

Result<void> Database::migrate(std::string_view part, std::span<const std::string_view> steps, const Work& seed) {
  std::size_t taken = 0;
  const auto look = [&](Connection& db) {
    return steps_taken(db, part).and_then([&](std::size_t version) -> Result<void> {
      if (taken = version; taken <= steps.size()) return {};
      return fail(Errc::too_new,
                  fmt::format("its {} schema has version {}, but this version reads up to {}: upgrade Worldhold", part,
                              taken, steps.size()));
    });
  };
  if (auto seen = use(look); !seen || taken == steps.size()) return seen;
  return write([&](Connection& db) {
    // Servers that start together take turns, and each looks again. The first has no row yet that it could lock.
    auto done =
        engine_ == Engine::postgres ? db.run("SELECT pg_advisory_xact_lock($1)", {migration_lock}) : Result<void>();
    done =
        done.and_then([&] {
              return db.script("CREATE TABLE IF NOT EXISTS schemas (part TEXT PRIMARY KEY, version BIGINT NOT NULL)");
            })
            .and_then([&] { return look(db); });
    if (!done || taken == steps.size()) return done;
    for (const std::string_view step : steps.subspan(taken)) done = done.and_then([&] { return db.script(step); });
    if (done && taken == 0 && seed) done = seed(db);
    return done.and_then([&] {
      return db.run("INSERT INTO schemas VALUES ($1, $2) ON CONFLICT (part) DO UPDATE SET version = excluded.version",
                    {part, steps.size()});
    });
  });
}

Result<void> Database::check() {
  if (engine_ == Engine::postgres) return {};
  const auto verify = [](Connection& db) {
    std::string verdict;
    return db.run("PRAGMA integrity_check(1)", {}, [&](const Row& row) { verdict = row.text(0); })
        .and_then([&]() -> Result<void> {
          if (verdict == "ok") return {};
          return fail(Errc::corrupt, "it is damaged (" + verdict.substr(verdict.rfind('\n') + 1) + ")");
        });
  };
  return use([&](Connection& db) { return with_large_cache(db, verify); });
}

}  // namespace worldhold::sql
