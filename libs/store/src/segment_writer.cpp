#include "segment_writer.hpp"

namespace worldhold::store {

void SegmentWriter::append(Segment& segment, Bytes bytes) {
  if (bytes.empty()) return;
  if (open_serial_ != segment.name.serial) {
    open_ = folder_.open(segment.name.file());
    open_serial_ = segment.name.serial;
  }
  folder_.write(open_.get(), segment.length, bytes);
  if (!folder_.ok()) return;
  segment.length += bytes.size();
  segment.file_bytes = std::max(segment.file_bytes.load(), segment.length.load());

  // Each keeps a descriptor, and a process often has only 1,024.
  constexpr std::size_t unsynced_max = 64;
  std::unique_lock lock(list_mutex_);
  if (unsynced_.empty() || unsynced_.back() != open_) unsynced_.push_back(open_);
  if (unsynced_.size() < unsynced_max) return;
  lock.unlock();
  sync();
}

void SegmentWriter::sync() {
  const std::lock_guard one_at_a_time(sync_mutex_);
  std::vector<std::shared_ptr<File>> files;
  {
    const std::lock_guard lock(list_mutex_);
    files.swap(unsynced_);
  }
  for (const auto& file : files) folder_.sync(file.get());
}

void SegmentWriter::trim(Segment& segment) {
  if (segment.file_bytes <= segment.length) return;
  const auto file = folder_.open(segment.name.file());
  folder_.truncate(file.get(), segment.length);
  folder_.sync(file.get());
  segment.file_bytes = segment.length.load();
}

}  // namespace worldhold::store
