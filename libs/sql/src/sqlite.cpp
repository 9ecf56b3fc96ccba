#include <fmt/core.h>
#include <sqlite3.h>

#include <cerrno>
#include <map>
#include <system_error>

#include "engines.hpp"

namespace worldhold::sql {
namespace {

using SqliteHandle = std::unique_ptr<sqlite3, decltype(&sqlite3_close)>;
using SqliteStatement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

class SqliteRow final : public Row {
 public:
  explicit SqliteRow(sqlite3_stmt* statement) : statement_(statement) {}
  std::int64_t integer(int column) const override { return sqlite3_column_int64(statement_, column); }
  std::string_view text(int column) const override {
    const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_, column));
    return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
  }

 private:
  sqlite3_stmt* statement_;
};

int bind_value(sqlite3_stmt* statement, int index, const Value& value) {
  if (value.type == Type::integer) return sqlite3_bind_int64(statement, index, value.integer);
  const char* bytes = value.bytes.empty() ? "" : value.bytes.data();  // A null pointer would bind NULL.
  if (value.type == Type::blob) return sqlite3_bind_blob64(statement, index, bytes, value.bytes.size(), SQLITE_STATIC);
  return sqlite3_bind_text64(statement, index, bytes, value.bytes.size(), SQLITE_STATIC, SQLITE_UTF8);
}

class SqliteConnection final : public Connection {
 public:
  explicit SqliteConnection(SqliteHandle handle) : handle_(std::move(handle)) {}
  Engine engine() const override { return Engine::sqlite; }
  bool usable() override { return true; }

  Result<void> run(std::string_view statement, std::initializer_list<Value> parameters, const Visit& visit) override {
    return prepare(statement, {}).and_then([&](sqlite3_stmt* prepared) {
      return execute(
          prepared, parameters.size(), [&](std::size_t i) { return parameters.begin()[i]; }, visit);
    });
  }

  Result<void> run_bulk(std::string_view statement, const Rows& rows, const Visit& visit) override {
    const auto prepared = prepare(statement, rows.columns());
    if (!prepared) return fail(prepared.error());
    const auto run_each = [&](Connection&) -> Result<void> {
      for (std::size_t row = 0, count = rows.size(); row < count; ++row) {
        const auto value_at = [&](std::size_t i) { return rows.at(row, i); };
        if (auto done = execute(*prepared, rows.columns().size(), value_at, visit); !done) return done;
      }
      return {};
    };
    // Otherwise each row would lock the file, and see a moment of its own.
    const bool stands_alone = rows.size() > 1 && sqlite3_get_autocommit(handle_.get()) != 0;
    return stands_alone ? transact(*this, "BEGIN", run_each) : run_each(*this);
  }

  Result<void> script(std::string_view statements) override {
    const std::string text = translate(statements, Engine::sqlite);
    errno = 0;
    if (sqlite3_exec(handle_.get(), text.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) return last_error();
    return {};
  }

  tl::unexpected<Error> last_error() const {
    // SQLite does not keep the system's reason for a failed COMMIT, but nothing has overwritten it yet.
    const int cause = errno;
    const std::string message = sqlite3_errmsg(handle_.get());
    switch (sqlite3_errcode(handle_.get())) {
      case SQLITE_FULL:
        return fail(Errc::disk_full, "the disk is full");
      case SQLITE_CORRUPT:
      case SQLITE_NOTADB:
        return fail(Errc::corrupt, "it is damaged (" + message + ")");
      case SQLITE_CONSTRAINT:
        return fail(Errc::conflict, message);
      case SQLITE_BUSY:
        return fail(Errc::unavailable, "another program has locked it");
      case SQLITE_IOERR:
      case SQLITE_CANTOPEN:
        return fail(cause == ENOSPC || cause == EDQUOT || cause == EFBIG ? Errc::disk_full : Errc::io,
                    cause == 0 ? message : fmt::format("{} ({})", message, std::generic_category().message(cause)));
      default:
        return fail(Errc::io, message);
    }
  }

 private:
  Result<sqlite3_stmt*> prepare(std::string_view statement, std::span<const Type> bulk_columns) {
    if (const auto known = statements_.find(statement); known != statements_.end()) return known->second.get();
    const std::string text = translate(statement, Engine::sqlite, bulk_columns);
    sqlite3_stmt* prepared = nullptr;
    if (sqlite3_prepare_v3(handle_.get(), text.c_str(), -1, SQLITE_PREPARE_PERSISTENT, &prepared, nullptr) != 0) {
      return last_error();
    }
    statements_.emplace(statement, SqliteStatement(prepared, sqlite3_finalize));
    return prepared;
  }

  template <class ValueAt>
  Result<void> execute(sqlite3_stmt* statement, std::size_t count, const ValueAt& value_at, const Visit& visit) {
    errno = 0;
    int status = SQLITE_OK;
    for (std::size_t i = 0; i < count && status == SQLITE_OK; ++i) {
      status = bind_value(statement, static_cast<int>(i + 1), value_at(i));
    }
    if (status == SQLITE_OK) {
      while ((status = sqlite3_step(statement)) == SQLITE_ROW) {
        if (visit) visit(SqliteRow(statement));
      }
    }
    Result<void> result;
    if (status != SQLITE_DONE) result = last_error();
    sqlite3_reset(statement);
    return result;
  }

  SqliteHandle handle_;
  std::map<std::string, SqliteStatement, std::less<>> statements_;
};

}  // namespace

Result<std::unique_ptr<Connection>> connect_sqlite(const std::filesystem::path& file) {
  sqlite3* handle = nullptr;
  // An absolute path cannot be mistaken for a "file:" URI.
  const int status = sqlite3_open_v2(std::filesystem::absolute(file).c_str(), &handle,
                                     SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  auto connection = std::make_unique<SqliteConnection>(SqliteHandle(handle, sqlite3_close));
  if (status != SQLITE_OK) return connection->last_error();
  const auto set_up =
      connection->script("PRAGMA busy_timeout = 5000; PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 4194304");
  if (!set_up) return fail(set_up.error());
  return connection;
}

}  // namespace worldhold::sql
