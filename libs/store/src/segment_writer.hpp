#pragma once

#include "segments.hpp"

namespace worldhold::store {

/// Writes to one chain of segments, and remembers which files await a sync. One thread may write while one syncs.
class SegmentWriter {
 public:
  explicit SegmentWriter(Folder& folder) : folder_(folder) {}

  /// Readers may find the bytes in the file from then on.
  void append(Segment& segment, Bytes bytes);
  /// Makes all that was appended durable, but not the files' names.
  void sync();
  /// Cuts off what a recycled file holds beyond the segment's end. Nobody may be appending.
  void trim(Segment& segment);

 private:
  Folder& folder_;
  std::uint64_t open_serial_ = 0;
  std::shared_ptr<File> open_;
  std::mutex sync_mutex_, list_mutex_;
  std::vector<std::shared_ptr<File>> unsynced_;  // Guarded by list_mutex_.
};

}  // namespace worldhold::store
