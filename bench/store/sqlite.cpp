#include <sqlite3.h>

#include "group_commit.hpp"
#include "per_thread.hpp"

namespace worldhold::bench {
namespace {

/// A connection with one prepared statement.
class SqliteLink {
 public:
  SqliteLink(const Path& file, const char* statement) {
    check(
        sqlite3_open_v2(file.c_str(), &db_, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr));
    sqlite3_busy_timeout(db_, 60'000);
    run("PRAGMA page_size = 8192; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA mmap_size = 8000000000;"
        "PRAGMA cache_size = -65536; PRAGMA wal_autocheckpoint = 16384; PRAGMA secure_delete = OFF;"
        "CREATE TABLE IF NOT EXISTS chunks (key INTEGER PRIMARY KEY, value BLOB)");
    check(sqlite3_prepare_v2(db_, statement, -1, &statement_, nullptr));
  }
  SqliteLink(const SqliteLink&) = delete;
  ~SqliteLink() {
    sqlite3_finalize(statement_);
    sqlite3_close(db_);
  }

  void run(const char* sql) { check(sqlite3_exec(db_, sql, nullptr, nullptr, nullptr)); }
  void bind(int at, store::Key key) { sqlite3_bind_int64(statement_, at, static_cast<std::int64_t>(key)); }
  void bind(int at, Bytes value) {
    sqlite3_bind_blob(statement_, at, value.data(), static_cast<int>(value.size()), SQLITE_STATIC);
  }

  template <class Visit>
  void for_each_row(Visit&& visit) {
    while (sqlite3_step(statement_) == SQLITE_ROW) {
      const auto* bytes = static_cast<const std::uint8_t*>(sqlite3_column_blob(statement_, 0));
      visit(Bytes(bytes, sqlite3_column_bytes(statement_, 0)));
    }
    check(sqlite3_reset(statement_));
  }

 private:
  void check(int status) const {
    if (status != SQLITE_OK) throw std::runtime_error(sqlite3_errmsg(db_));
  }

  sqlite3* db_ = nullptr;
  sqlite3_stmt* statement_ = nullptr;
};

class Sqlite final : public GroupCommit {
 public:
  explicit Sqlite(const Path& folder)
      : file_(folder / "chunks.db"),
        writer_(file_, "INSERT INTO chunks VALUES (?, ?) ON CONFLICT DO UPDATE SET value = excluded.value"),
        scanner_(file_, "SELECT value FROM chunks WHERE key BETWEEN ? AND ?") {}

  void scan(const BoxQuery& query, const BoxVisitor& visit) override {
    scanner_.run("BEGIN");
    for (const store::KeyRange& run : query.runs) {
      scanner_.bind(1, run.first);
      scanner_.bind(2, run.last);
      store::Key key = run.first;
      scanner_.for_each_row([&](Bytes value) { visit(store::pos_of(key++), value); });
    }
    scanner_.run("COMMIT");
  }
  void clean() override { writer_.run("VACUUM"); }

 private:
  void get_committed(store::Key key, Buffer& value) override {
    SqliteLink& reader =
        readers_.mine([&] { return std::make_shared<SqliteLink>(file_, "SELECT value FROM chunks WHERE key = ?"); });
    value.clear();
    reader.bind(1, key);
    reader.for_each_row([&](Bytes found) { value.assign(found.begin(), found.end()); });
  }

  void commit(const Sorted& writes) override {
    writer_.run("BEGIN IMMEDIATE");
    for (const auto& [key, value] : writes) {
      writer_.bind(1, key);
      writer_.bind(2, value);
      writer_.for_each_row([](Bytes) {});
    }
    writer_.run("COMMIT");
  }

  const Path file_;
  SqliteLink writer_, scanner_;
  PerThread<SqliteLink> readers_;
};

}  // namespace

std::unique_ptr<Database> open_sqlite(const Path& folder) { return std::make_unique<Sqlite>(folder); }

}  // namespace worldhold::bench
