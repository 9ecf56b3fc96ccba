#pragma once

#include <condition_variable>

#include "manifest.hpp"
#include "segment_writer.hpp"
#include "zeroed_array.hpp"

namespace worldhold::store {

/// Where commits go. Writers claim space in a shared slab with one atomic operation and fill it side by side; a full
/// slab goes to the file in one write. A crash takes back a suffix of the log, never a part of its middle.
/// Any thread may call it.
class Log {
  struct Slab;

 public:
  static constexpr std::uint32_t slab_bytes = 256 << 10;

  /// Space that its holder has to fill, and then give to finish().
  struct Claim {
    Slab* slab = nullptr;
    std::uint8_t* bytes = nullptr;
    const Segment* segment = nullptr;
    std::uint32_t offset = 0;
    /// This claim closed a slab, so its holder should call write_closed() once it holds no lock.
    bool closed_a_slab = false;
  };

  Log(Folder& folder, Segments& segments) : folder_(folder), segments_(segments), writer_(folder) {}

  /// All up to the end of `head` is durable.
  void continue_from(Segment& head);

  /// Without a slab after a failure.
  Claim claim(std::uint32_t bytes, std::uint64_t round);
  void finish(const Claim& claim);
  void write_closed();

  /// The end of all claims so far.
  LogPosition end();
  /// The next claim starts a segment.
  void close_head(std::uint64_t round);
  /// Makes the log durable up to `position`. Callers that come together share one sync.
  [[nodiscard]] Result<void> sync(LogPosition position);
  /// After a failure: waits for the writes and syncs that are under way.
  void quiesce();
  /// Nobody may be writing.
  void trim() { writer_.trim(*head_); }

  /// Reads a record that has not reached its file. False: it is in no slab, or no longer.
  bool read(Ref ref, std::uint64_t salt, Key key, Buffer& value, Header* header) const;

 private:
  static constexpr std::size_t slab_count = 4;

  struct alignas(64) Slab {
    /// Whether it is closed, how many claims are unfinished, and the room that is left.
    std::atomic<std::uint64_t> state;
    Segment* segment = nullptr;
    std::uint32_t offset = 0;
    /// Its room when it was opened, and what it holds once it is closed.
    std::uint32_t room = 0, bytes = 0;
    ZeroedArray<std::uint8_t> buffer;
    /// For readers: the span that it holds as a Ref, and how many of them are inside.
    alignas(64) std::atomic<std::uint64_t> span = 0;
    mutable std::atomic<std::uint32_t> readers = 0;
  };

  Claim try_claim(std::uint32_t bytes);
  Slab* turn(std::uint32_t bytes, std::uint64_t round, bool close_head);
  Slab& open(std::uint32_t offset, std::uint32_t bytes);
  LogPosition end_locked() const;
  void write_slabs(std::uint64_t count);
  LogPosition write_all();

  Folder& folder_;
  Segments& segments_;
  SegmentWriter writer_;
  std::array<Slab, slab_count> slabs_;
  /// How many slabs have been closed, which is also the number of the open one, and how many of them written.
  std::atomic<std::uint64_t> closed_ = 0, written_ = 0;

  std::mutex turn_mutex_;
  Segment* head_ = nullptr;
  std::uint32_t capacity_ = 0;

  std::mutex write_mutex_, filled_mutex_;
  std::condition_variable filled_;

  std::mutex sync_mutex_;
  std::condition_variable synced_;
  bool syncing_ = false;
  LogPosition durable_;
  std::shared_ptr<File> synced_file_;
};

}  // namespace worldhold::store
