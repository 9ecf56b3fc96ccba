#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "worldhold/model/cluster.hpp"
#include "worldhold/model/record.hpp"
#include "worldhold/sql/database.hpp"

namespace worldhold {

/// A world's only commit point. It starts no thread: its owner calls commit(). Any thread may call anything.
class Journal {
 public:
  /// Hears each committed run once, in order, before committed() covers it.
  using Listener = std::function<void(const std::shared_ptr<const RecordRun>&)>;

  /// Starts an empty journal whose next record follows `last`. It replaces one that has never been opened.
  [[nodiscard]] static Result<void> create(sql::Database& database, JournalPosition last = 0, std::uint32_t epoch = 0);
  /// Takes the journal over: whoever had it open can commit nothing more. Errc::not_found if the database has none.
  [[nodiscard]] static Result<std::unique_ptr<Journal>> open(std::shared_ptr<sql::Database> database);

  // A cluster's servers have a journal each, numbered from 1.
  /// Their records follow `last` within their ranges. Harmless to repeat.
  [[nodiscard]] static Result<void> create_for_cluster(sql::Database& database, JournalPosition last);
  /// Errc::conflict if it has been seized from this server, or a later one has had it.
  [[nodiscard]] static Result<std::unique_ptr<Journal>> open(std::shared_ptr<sql::Database> database,
                                                             std::uint32_t number, NodeId server);
  /// For replay() and trim() alone: that server can commit nothing more. Errc::conflict if a later one has had it.
  [[nodiscard]] static Result<std::unique_ptr<Journal>> seize(std::shared_ptr<sql::Database> database,
                                                              std::uint32_t number, NodeId server);
  struct Span {
    JournalPosition trimmed = 0, committed = 0;
  };
  /// Of each, by number; the lone server's is first.
  [[nodiscard]] static Result<std::vector<Span>> spans(sql::Database& database);
  static Result<std::vector<Span>> spans(sql::Connection& db);
  /// Every journal's runs that have not been trimmed, in order.
  [[nodiscard]] static Result<void> read_tails(sql::Connection& db, const Listener& visit);

  /// Gives `listener` the runs that have not been trimmed, and from then on each one that is committed.
  [[nodiscard]] Result<void> replay(Listener listener);

  /// Takes the records and leaves `records` empty. Never waits for the database.
  void append(RecordRun& records);
  /// Commits all that was appended. After an error nothing is lost: the next call sends the same bytes again.
  [[nodiscard]] Result<void> commit();
  /// Does `work` while nothing is committed. Appending goes on.
  [[nodiscard]] Result<void> pause(const std::function<Result<void>()>& work);
  /// Drops the runs that end at or before `position`, which every projection has reached.
  [[nodiscard]] Result<void> trim(JournalPosition position);
  /// Reads and verifies every run.
  [[nodiscard]] Result<void> check();

  /// Rises with each opening.
  std::uint32_t epoch() const { return epoch_; }
  JournalPosition committed() const { return committed_; }
  /// No record up to this one is needed, or sure to be there.
  JournalPosition trimmed() const { return trimmed_; }
  /// Appended, and not yet committed.
  std::size_t waiting_bytes() const { return waiting_bytes_; }
  /// Another process has taken over, or the database has lost records. Every commit fails from then on.
  bool fenced() const { return fenced_; }

  explicit Journal(std::shared_ptr<sql::Database> database) : database_(std::move(database)) {}

 private:
  /// `statement` updates the head, and returns its epoch, last and trimmed.
  [[nodiscard]] static Result<std::unique_ptr<Journal>> take(std::shared_ptr<sql::Database> database,
                                                             std::uint32_t number, std::string_view statement,
                                                             std::initializer_list<sql::Value> parameters);
  [[nodiscard]] Result<void> write(const RecordRun& run);
  [[nodiscard]] Result<void> read_all(const Listener& visit);
  [[nodiscard]] Result<void> fence();

  const std::shared_ptr<sql::Database> database_;
  std::uint32_t number_ = 0, epoch_ = 0;
  std::atomic<JournalPosition> committed_ = 0, trimmed_ = 0;
  std::atomic<std::size_t> waiting_bytes_ = 0;
  std::atomic<bool> fenced_ = false;

  std::mutex append_mutex_;  // Never held across I/O.
  RecordRun appended_;

  std::mutex commit_mutex_;
  RecordRun taken_;
  std::shared_ptr<const RecordRun> in_doubt_;  // Sent without a good reply.
  Listener listener_;
};

}  // namespace worldhold
