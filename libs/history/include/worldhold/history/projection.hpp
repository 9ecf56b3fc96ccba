#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "worldhold/history/history.hpp"
#include "worldhold/model/mailbox.hpp"

namespace worldhold::history {

struct Retention {
  std::uint32_t days = 90;
  std::uint32_t megabytes = 2048;
};

/// Writes one journal's records into the history, each exactly once. It starts no thread. Any thread may call it.
class Projection {
 public:
  /// `journal` is that journal's number, and it holds the records after `trimmed`.
  Projection(const History& history, Retention retention, std::uint32_t journal, JournalPosition trimmed,
             bool smooth = false)
      : database_(history.database()), retention_(retention), journal_(journal), smooth_(smooth), position_(trimmed) {}

  /// Call it first. A history with a gap would mislead a rollback, so one that does not fit the journal starts anew.
  [[nodiscard]] Result<void> meet_journal(JournalPosition committed, std::int64_t now_ms);

  /// Never waits for the database.
  void add(const std::shared_ptr<const RecordRun>& records);
  /// Writes all that was added. After an error it is kept for the next call.
  [[nodiscard]] Result<void> write();

  using Source = std::function<Result<void>(const std::function<Result<void>(Event)>& add)>;
  /// Keeps what an import or a fill is about to replace, unless that has been done for its `record`, which is 0 in a
  /// cluster.
  [[nodiscard]] Result<void> keep_replaced(JournalPosition record, const Source& source);

  /// Merges small blocks, and now and then drops what is past the retention.
  [[nodiscard]] Result<void> tidy(std::int64_t now_ms);

  JournalPosition position() const { return position_; }
  std::size_t waiting_bytes() const { return waiting_bytes_; }

 private:
  const std::shared_ptr<sql::Database> database_;
  const Retention retention_;
  const std::uint32_t journal_;
  const bool smooth_;
  std::atomic<JournalPosition> position_;
  std::atomic<std::size_t> waiting_bytes_ = 0;
  Mailbox<std::shared_ptr<const RecordRun>> added_;

  std::mutex mutex_;  // Guards the rest.
  std::vector<std::shared_ptr<const RecordRun>> runs_;
  std::int64_t tidied_ms_ = 0;
  std::size_t written_since_tidying_ = 0;
  bool has_new_blocks_ = false;
};

}  // namespace worldhold::history
