#pragma once

#include <set>
#include "entries.hpp"
#include "land.hpp"
#include "vault.hpp"

namespace worldhold::sim {

inline constexpr std::uint32_t transaction_transfers_max = 1024;

struct AppliedEdit {
  AppliedEdit(ResidentChunk* in, const RecordedEdit& made) : chunk(in), edit(made) {}
  ResidentChunk* chunk = nullptr;
  RecordedEdit edit;
};

/// Gathers what transactions have done, and turns it into journal records and news for the frame.
class Recorder {
 public:
  Recorder(Context& context, const Entries& entries) : context_(context), entries_(entries) {}

  // A transaction adds to the end of these, and takes its own away again if it is undone.
  std::vector<AppliedEdit> edits;
  std::vector<StrokeEdits> strokes;  // They count in `edits`.
  Record record;
  std::uint32_t transfers = 0;

  /// For a transaction that commits.
  void note_change(ResidentHolder& holder);
  void note_change(std::string entry_key);

  /// In a cluster: whether an entry from the database is at least as new as this server's own change of it.
  bool supersedes(const SharedEntry& shared);
  /// The last record that has changed an entry.
  JournalPosition entries_record() const { return entries_record_; }
  bool empty() const { return edits.empty() && changed_.empty() && changed_entries_.empty() && record.empty(); }
  /// Once this record is committed, all that has happened so far is saved.
  JournalPosition latest_record() const { return empty() ? context_.last_record : context_.open_record(); }
  /// Call it before each transaction: a record has numbers for only so many transfers.
  void make_room() {
    if (transfers + transaction_transfers_max > 1U << index_bits_at(context_.last_record)) seal();
  }
  /// Closes the open record, unless it is empty.
  void seal();

 private:
  void gather_edits();
  void gather_holders();

  Context& context_;
  const Entries& entries_;
  std::vector<ResidentHolder*> changed_;
  std::set<std::string> changed_entries_;
  std::map<std::string, JournalPosition> unshared_entries_;
  JournalPosition entries_record_ = 0;
  std::vector<ResidentChunk*> edited_;
};

}  // namespace worldhold::sim
