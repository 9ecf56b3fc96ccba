#pragma once

#include "fold.hpp"

namespace worldhold::store {

/// What a store of some size may take.
struct Allowance {
  Allowance(const Totals& totals, const Options& options);

  std::uint64_t live_bytes, disk_bytes;
  /// How much log a round may hold.
  std::uint64_t round_bytes;
};

/// Decides what each checkpoint copies. One thread at a time.
///
/// For space it empties the segments with the least left in them, which is the cheapest way. For order it rewrites
/// scattered octants, when there is time, and for no more bytes than the writers have earned.
class Cleaner {
 public:
  Cleaner(Session& session, const Options& options) : session_(session), options_(options) {}

  /// The next checkpoints rewrite everything.
  void request_compaction() { task_ = Task::compaction_wanted; }
  /// The log's head has to be closed with the round, so that it can be emptied too.
  bool starts_compaction() const { return task_ == Task::compaction_wanted; }
  bool compacting() const { return task_ >= Task::compaction_wanted; }

  /// Whether it needs a checkpoint even if no writer does.
  bool has_work(bool at_leisure) const;
  /// A small store is worth compacting before it closes, if much of it is dead.
  bool wants_tidying() const;
  /// How large the store should stay, spare files included.
  std::uint64_t disk_bytes_wanted() const;

  /// Makes the round's checkpoint, with a share of cleaning.
  [[nodiscard]] Result<void> checkpoint(const Round& round, bool at_leisure);

 private:
  enum class Task { none, space, compaction_wanted, compaction, erasures };

  Allowance allowance() const { return {session_.saved.totals, options_}; }
  std::uint64_t used_bytes() const { return session_.segments.bytes_in(Segment::State::used); }
  bool may_restore_order() const;
  std::vector<Segment*> choose_victims() const;
  void begin_task(Task task, const std::vector<Segment*>& victims);
  void begin_compaction(Task task, LogPosition log_end);
  void end_task(LogPosition log_end);
  Checkpoint restore_order(const Round& round);

  Session& session_;
  const Options options_;
  Task task_ = Task::none;
  Key cursor_ = key_end;
  bool behind_ = false;
  std::uint64_t erasures_kept_ = 0;
};

}  // namespace worldhold::store
