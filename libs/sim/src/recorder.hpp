#pragma once

#include "land.hpp"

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

  /// A transaction adds to the end, and takes its own away again if it is undone.
  std::vector<AppliedEdit>& edits() { return edits_; }
  Record& record() { return record_; }
  bool empty() const { return edits_.empty() && record_.empty(); }
  /// Closes the open record, unless it is empty.
  void seal();

 private:
  void gather_edits();

  Context& context_;
  std::vector<AppliedEdit> edits_;
  Record record_;
};

}  // namespace worldhold::sim
