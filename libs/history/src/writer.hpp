#pragma once

#include <vector>

#include "worldhold/history/event.hpp"
#include "worldhold/history/projection.hpp"
#include "worldhold/sql/connection.hpp"

namespace worldhold::history {

/// Adds to the history within one transaction, in bounded memory.
///
/// A batch is a block of level 0. Those are merged into level 1, and those into level 2, each time sorted by place and
/// cut up again, so that a box or a player lies in few blocks.
class Writer {
 public:
  /// Locks the journal's head.
  static Result<Writer> begin(sql::Connection& db, std::uint32_t journal);

  /// The journal's last record that is in the history, and its last import or fill.
  JournalPosition position = 0, replaced = 0;
  std::vector<Event> events;

  /// Writes the events if there are many. Call it between records.
  [[nodiscard]] Result<void> spill();
  /// Does nothing while another server is at it.
  [[nodiscard]] Result<void> tidy(std::int64_t now_ms, const Retention* retention);
  [[nodiscard]] Result<void> finish();

 private:
  Writer(sql::Connection& db, std::uint32_t journal) : db_(&db), journal_(journal) {}

  Result<void> write_events(int level_least);
  Result<void> merge(int level, std::int64_t now_ms);
  Result<void> drop_old(std::int64_t now_ms, const Retention& retention);

  sql::Connection* db_;
  std::uint32_t journal_;
  std::uint64_t blocks_ = 0;
  std::size_t weighed_ = 0, weight_ = 0;  // Of the first events.
};

}  // namespace worldhold::history
