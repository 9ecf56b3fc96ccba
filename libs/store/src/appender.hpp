#pragma once

#include "segment_writer.hpp"
#include "zeroed_array.hpp"

namespace worldhold::store {

/// Writes a checkpoint's records, which nobody reads until it is complete. One thread at a time.
class Appender {
 public:
  Appender(Folder& folder, Segments& segments, Role role) : segments_(segments), writer_(folder), role_(role) {}

  /// Goes on from the segment with this serial. `head` is null if that one is gone.
  void continue_from(std::uint64_t serial, Segment* head);

  /// `fill` gets the value's place and the record's salt. Null after a failure.
  Ref append(const Header& header, std::uint64_t round, const std::function<void(MutableBytes, std::uint64_t)>& fill);
  Ref append(const Header& header, std::uint64_t round, Bytes value);
  void sync();
  /// The next record starts a segment.
  void close_head();
  void trim();

  const Segment* head() const { return head_; }
  std::uint64_t serial() const { return serial_; }

 private:
  struct Place {
    std::uint8_t* bytes = nullptr;
    std::uint64_t salt = 0;
    Ref ref;
  };
  Place place(const Header& header, std::uint64_t round);
  void flush();

  Segments& segments_;
  SegmentWriter writer_;
  const Role role_;
  std::uint64_t serial_ = 0;
  Segment* head_ = nullptr;
  std::uint32_t capacity_ = 0;
  ZeroedArray<std::uint8_t> buffer_;
  std::uint32_t buffered_ = 0;
};

}  // namespace worldhold::store
