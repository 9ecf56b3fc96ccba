#include "luanti_map.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include "big_endian.hpp"
#include "input_file.hpp"
#include "limits.hpp"

namespace worldhold::formats {
namespace {

/// Whether the database is in WAL mode.
Result<bool> check_sqlite_header(const std::filesystem::path& path) {
  const auto file = InputFile::open(path);
  if (!file) return fail(file.error());
  std::array<std::uint8_t, 100> header{};
  if (!file->read(0, header) || !text_of(header).starts_with("SQLite format 3")) {
    return fail(Errc::corrupt, "it is not a SQLite database");
  }
  // SQLite would read the missing end of a page as zeros.
  const std::uint32_t page_bytes = load_big<std::uint16_t>(&header[16]);
  if (file->size() % (page_bytes <= 1 ? 65536 : page_bytes) != 0) return fail(Errc::corrupt, "it is cut short");
  return header[18] == 2;
}

std::string file_uri(const std::filesystem::path& path) {
  std::string uri = "file:";
  for (const unsigned char letter : path.string()) uri += fmt::format("%{:02x}", letter);
  return uri;
}

}  // namespace

Result<void> LuantiMap::open(const std::filesystem::path& path) {
  const auto is_wal = check_sqlite_header(path);
  if (!is_wal) return fail(is_wal.error());
  // Even a reader of a database in WAL mode makes files beside it, unless it takes no locks and keeps its own index.
  std::error_code ignored;
  const bool has_log = *is_wal && exists(std::filesystem::path(canonical(path, ignored)) += "-wal", ignored);
  const std::string uri = file_uri(path) + (has_log ? "?vfs=unix-none" : *is_wal ? "?immutable=1" : "");
  sqlite3* database = nullptr;
  const int opened = sqlite3_open_v2(uri.c_str(), &database, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, nullptr);
  database_ = {database, &sqlite3_close_v2};
  if (opened != SQLITE_OK) return last_error();
  sqlite3_db_config(database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
  sqlite3_db_config(database, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
  sqlite3_limit(database, SQLITE_LIMIT_LENGTH, piece_bytes_max);
  sqlite3_busy_timeout(database, 10'000);
  if (has_log) sqlite3_exec(database, "PRAGMA locking_mode = EXCLUSIVE", nullptr, nullptr, nullptr);

  lookup_ = prepare("SELECT data FROM blocks WHERE x = ?1 AND y = ?2 AND z = ?3");
  has_axes_ = lookup_ != nullptr;
  if (!lookup_ && sqlite3_errcode(database) == SQLITE_ERROR) {
    lookup_ = prepare("SELECT data FROM blocks WHERE pos = ?3 * 0x1000000 + ?2 * 0x1000 + ?1");
  }
  if (lookup_) return {};
  if (sqlite3_errcode(database) != SQLITE_ERROR) return last_error();
  return fail(Errc::corrupt, "it is not a Luanti map: it has no table of blocks");
}

Result<void> LuantiMap::list(const std::function<void(SectionPos)>& visit) {
  const Statement rows = prepare(has_axes_ ? "SELECT x, y, z FROM blocks" : "SELECT pos FROM blocks");
  if (!rows) return last_error();
  int stepped = 0;
  while ((stepped = sqlite3_step(rows.get())) == SQLITE_ROW) {
    const auto axis = [&](int i) -> std::int64_t {
      if (has_axes_) return sqlite3_column_int64(rows.get(), i);
      const std::uint64_t packed = sqlite3_column_int64(rows.get(), 0) + std::uint64_t{0x800800800};
      return static_cast<std::int64_t>(packed >> 12 * i & (i < 2 ? 0xfff : UINT64_MAX)) - 0x800;
    };
    const std::int64_t x = axis(0), y = axis(1), z = axis(2);
    if (std::min({x, y, z}) < INT16_MIN || std::max({x, y, z}) > INT16_MAX) {
      return fail(Errc::corrupt, "a block's position lies outside any Luanti world");
    }
    visit({static_cast<std::int32_t>(x), static_cast<std::int32_t>(y), static_cast<std::int32_t>(z)});
  }
  if (stepped != SQLITE_DONE) return last_error();
  return {};
}

void LuantiMap::hold(bool held) { sqlite3_exec(database_.get(), held ? "BEGIN" : "END", nullptr, nullptr, nullptr); }

Result<bool> LuantiMap::read(SectionPos pos, Buffer& blob) {
  sqlite3_stmt* lookup = lookup_.get();
  sqlite3_bind_int(lookup, 1, pos.x);
  sqlite3_bind_int(lookup, 2, pos.y);
  sqlite3_bind_int(lookup, 3, pos.z);
  const bool found = sqlite3_step(lookup) == SQLITE_ROW;
  if (found) {
    const auto* bytes = static_cast<const std::uint8_t*>(sqlite3_column_blob(lookup, 0));
    blob.assign(bytes, bytes + sqlite3_column_bytes(lookup, 0));
  }
  if (sqlite3_reset(lookup) != SQLITE_OK) return last_error();
  if (sqlite3_stmt_status(lookup, SQLITE_STMTSTATUS_FULLSCAN_STEP, 0) > 100'000'000) {
    return fail(Errc::invalid_argument, "its table of blocks lacks the primary key that Luanti gives it");
  }
  return found;
}

LuantiMap::Statement LuantiMap::prepare(const char* sql) {
  sqlite3_stmt* statement = nullptr;
  sqlite3_prepare_v2(database_.get(), sql, -1, &statement, nullptr);
  return {statement, &sqlite3_finalize};
}

tl::unexpected<Error> LuantiMap::last_error() const {
  const int code = sqlite3_errcode(database_.get());
  if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) {
    return fail(Errc::corrupt, "the database is cut short or damaged");
  }
  if (code == SQLITE_TOOBIG) return over_limit("it is", piece_bytes_max);
  if (code == SQLITE_BUSY || code == SQLITE_READONLY) {
    return fail(Errc::conflict, "the database is in the middle of a write: open the world in Luanti, and close it");
  }
  return fail(Errc::io, sqlite3_errmsg(database_.get()));
}

}  // namespace worldhold::formats
