#pragma once

#include <atomic>
#include "shelf.hpp"
#include "worldhold/cluster/registry.hpp"
#include "worldhold/model/mailbox.hpp"

namespace worldhold::world {

/// A cluster's checkpoints in its database, as one journal's projection writes them. A batch is one transaction with
/// its position, so it takes effect exactly once, whoever replays it. No server keeps chunks on its own disk.
class SharedShelf final : public Shelf {
 public:
  /// Copies a lone server's shelf, in place of whatever an earlier try has left. The journals start at `last`.
  [[nodiscard]] static Result<void> create(sql::Database& database, const Shelf& from,
                                           const std::vector<Entry>& entries, JournalPosition last);
  [[nodiscard]] static Result<std::unique_ptr<SharedShelf>> open(std::shared_ptr<sql::Database> database,
                                                                 const cluster::Member& writer);

  Result<void> read(std::span<const ChunkPos> chunks, const Visit& visit) const override;
  Result<std::vector<ListedChunk>> list(const ChunkBox& box, bool with_versions) const override;
  Result<bool> may_hold_over(const ChunkBox& box, std::size_t count) const override;
  Result<std::vector<Entry>> entries() override;
  Result<JournalPosition> write(const Batch& batch) override;
  JournalPosition position_at_opening() const override { return opened_at_; }

  // For a backup, which reads one moment of the database.
  /// By journal, from 1 on.
  static Result<std::vector<JournalPosition>> checkpoints(sql::Connection& db);
  /// In the order of their locks.
  [[nodiscard]] static Result<void> scan(sql::Connection& db, const std::function<Result<void>(LockId, Bytes)>& visit);

  /// Outside the journal, for a writer that has the chunks' locks. Errc::conflict if it has been fenced.
  [[nodiscard]] Result<void> write_directly(const std::function<Result<void>(ChunkWriter&)>& fill);
  /// Returns once an earlier write whose reply was lost has ended, one way or the other.
  [[nodiscard]] Result<void> await_writes();

  struct News {
    std::vector<SharedEntry> entries;  // Since the last call, or since entries().
    std::size_t materials = 0;         // How many the world has.
  };
  /// One thread at a time.
  [[nodiscard]] Result<News> read_news();
  [[nodiscard]] Result<void> read_versions(std::span<Grant> grants) const;
  std::uint64_t entries_read() const { return entries_read_; }
  [[nodiscard]] Result<void> forget_erased(std::uint64_t read_by_all);

  /// See ClusterOutbox. They are taken with the next batch, before any other server can learn of their objects.
  Mailbox<LockId> assumed;
  /// The owner clears it.
  std::atomic<bool> wrote_entries = false;

  SharedShelf(std::shared_ptr<sql::Database> database, const cluster::Member& writer)
      : database_(std::move(database)), writer_(writer.id), journal_(writer.journal) {}

 private:
  [[nodiscard]] Result<void> lock_position(sql::Connection& db, JournalPosition& position) const;

  const std::shared_ptr<sql::Database> database_;
  const NodeId writer_;
  const std::uint32_t journal_;
  JournalPosition opened_at_ = 0;
  std::vector<LockId> assuming_;
  std::atomic<std::uint64_t> entries_read_ = 0;
};

}  // namespace worldhold::world
