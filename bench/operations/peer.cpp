#include "peer.hpp"
#include <fstream>
#include "worldhold/testing/support.hpp"

namespace worldhold::bench {

using testing::must;

RowLog::RowLog(std::filesystem::path file) : file_(std::move(file)) {
  std::ofstream(file_).close();
  db_ = must(sql::Database::sqlite(file_)->snapshot());
  must(
      db_->script("COMMIT; PRAGMA journal_mode = WAL; PRAGMA cache_size = -1000000; PRAGMA mmap_size = 4000000000; "
                  "PRAGMA temp_store = MEMORY;"
                  "CREATE TABLE edits (time INTEGER, player INTEGER, x INTEGER, y INTEGER, z INTEGER, before INTEGER, "
                  "after INTEGER, cause INTEGER); BEGIN"));
}

void RowLog::add(std::span<const LoggedEdit> edits) {
  for (const LoggedEdit& edit : edits) {
    must(db_->run("INSERT INTO edits VALUES ($1, $2, $3, $4, $5, $6, $7, 0)",
                  {edit.time_ms, edit.player, edit.pos.x, edit.pos.y, edit.pos.z, edit.before, edit.after}));
  }
}

void RowLog::finish() {
  must(db_->script(
      "CREATE INDEX by_place ON edits (x, z, time); CREATE INDEX by_player ON edits (player, time); ANALYZE; COMMIT;"
      "PRAGMA wal_checkpoint(TRUNCATE)"));
}

std::size_t RowLog::find(std::uint32_t player, const VoxelBox& box) {
  std::size_t found = 0;
  must(db_->run(
      "SELECT * FROM edits WHERE player = $1 AND x BETWEEN $2 AND $5 AND y BETWEEN $3 AND $6 AND z BETWEEN $4 AND $7 "
      "ORDER BY time DESC",
      {player, box.min.x, box.min.y, box.min.z, box.max.x, box.max.y, box.max.z}, [&](const sql::Row&) { ++found; }));
  return found;
}

std::size_t RowLog::roll_back(std::uint32_t player) {
  std::size_t undone = 0;
  must(
      db_->run("INSERT INTO edits SELECT time + 86400000, 0, x, y, z, after, before, 9 FROM edits AS own WHERE player "
               "= $1 AND NOT EXISTS "
               "(SELECT 1 FROM edits INDEXED BY by_place WHERE x = own.x AND z = own.z AND time > own.time AND y = "
               "own.y AND player <> $1) RETURNING x, y, z, after",
               {player}, [&](const sql::Row&) { ++undone; }));
  return undone;
}

}  // namespace worldhold::bench
