#pragma once

#include "land.hpp"
#include "vault.hpp"

namespace worldhold::sim {

struct AppliedEdit {
  ResidentChunk* chunk = nullptr;
  ChunkPos pos;
  std::uint32_t order = 0;
  RecordedEdit edit;
};

/// Gathers what transactions have done, and turns it into journal records and news for the frame.
class Recorder {
 public:
  explicit Recorder(Context& context) : context_(context) {}

  // A transaction adds to the end of these, and takes its own away again if it is undone.
  std::vector<AppliedEdit> edits;
  Record record;
  std::uint32_t transfers = 0;

  /// For a transaction that commits.
  void note_change(ResidentHolder& holder);
  bool empty() const { return edits.empty() && changed_.empty() && record.empty(); }
  /// Once this record is committed, all that has happened so far is saved.
  JournalPosition latest_record() const { return empty() ? context_.last_record : context_.open_record(); }
  /// Closes the open record, unless it is empty.
  void seal();

 private:
  void gather_edits();
  void gather_holders();

  Context& context_;
  std::vector<ResidentHolder*> changed_;
};

}  // namespace worldhold::sim
