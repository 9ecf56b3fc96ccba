#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "worldhold/base/bytes.hpp"
#include "worldhold/base/error.hpp"
#include "worldhold/voxel/coords.hpp"

namespace worldhold::store {

class Disk;
class Engine;
struct View;

inline constexpr std::size_t value_bytes_max = 16'000'000;
inline constexpr ChunkBox everywhere{chunk_of({-world_limit, -world_limit, -world_limit}),
                                     chunk_of({world_limit - 1, world_limit - 1, world_limit - 1})};

struct Options {
  /// Makes a missing store. Otherwise that is Errc::not_found.
  bool create = true;
  /// False: the store starts no thread and reads no clock, and its owner calls maintain().
  bool background = true;
  /// The least size of a segment, from 1 KiB to 16 MiB; they grow with the store. Any store may take 32 times this.
  std::uint32_t segment_bytes = 256 << 10;
  /// Index entries that may wait in memory. More of them cost memory and a longer recovery, but fewer index writes.
  std::uint32_t pending_max = 100'000;
  /// Replaces the file system (see disk.hpp), and outlives the store.
  Disk* disk = nullptr;
};

/// No value erases the chunk.
struct Write {
  ChunkPos pos;
  std::optional<Bytes> value;
};

struct Commit {
  /// False: seen at once and still atomic, but a crash may take it back until the next sync() or durable commit.
  bool durable = true;
  /// The owner's own number, such as a journal position, which is saved with the batch or not at all.
  std::optional<std::uint64_t> mark;
};

/// The cube of 2^level chunks a side that holds `inside`, aligned to its size. Level 21 is the whole world.
struct Octant {
  ChunkPos inside;
  int level = 0;
};

struct Stats {
  /// Live bytes are the chunks with their record headers.
  std::uint64_t chunks = 0, live_bytes = 0, disk_bytes = 0;
  /// Since the store was opened.
  std::uint64_t written_bytes = 0, cleaned_bytes = 0, recovered_bytes = 0, syncs = 0, checkpoints = 0;
  std::uint32_t octant_locks = 0;
};

struct Report {
  std::uint64_t sound_chunks = 0;
  /// From check(): chunks that cannot be read. From repair(): chunks whose newest value could not be saved.
  std::vector<ChunkPos> damaged_chunks;
  /// One sentence for each thing that is wrong. None: all is well.
  std::vector<std::string> faults;
};

/// Visitors return false to stop. The bytes are valid during the call. A visitor may call the store.
using KeyVisitor = std::function<bool(ChunkPos)>;
using ValueVisitor = std::function<bool(ChunkPos, Bytes)>;

/// The reading half of a store or a snapshot. Any thread may call it, and waits for nothing but the disk.
/// An error means that the contents are unknown, never that they are absent.
class Reader {
 public:
  /// True: `value` holds the chunk. False: it was never stored, or erased.
  [[nodiscard]] Result<bool> get(ChunkPos pos, Buffer& value) const;
  /// Each query sees one moment, and costs nothing for empty space. These two go in key (Morton) order.
  [[nodiscard]] Result<void> keys(const ChunkBox& box, const KeyVisitor& visit) const;
  /// A damaged chunk is skipped, and is named by the error that is returned once the others have been visited.
  [[nodiscard]] Result<void> values(const ChunkBox& box, const ValueVisitor& visit) const;
  /// The chunks at most `radius` chunks from `centre`, nearest first.
  [[nodiscard]] Result<void> nearest(ChunkPos centre, std::uint32_t radius, const ValueVisitor& visit) const;
  /// Writes the octant's chunks to a new file for Store::import_octant, and returns their number.
  [[nodiscard]] Result<std::uint64_t> export_octant(Octant octant, const std::filesystem::path& file) const;

 protected:
  View view() const;

  std::shared_ptr<Engine> engine_;
  std::shared_ptr<const View> view_;
};

/// The store as it was. While one lives, no space is recycled that it needs, and the store stays open.
class Snapshot : public Reader {
  friend class Store;
};

/// A crash-proof database of chunks in one folder. Any thread may call it; calls block on the disk.
/// Once a write has failed with Errc::io or Errc::disk_full, all writes fail that way until resume(). Reads go on.
class Store : public Reader {
 public:
  /// Errc::conflict: it is open elsewhere. It closes, with all synced, when the last copy or snapshot goes.
  [[nodiscard]] static Result<Store> open(const std::filesystem::path& folder, const Options& options = {});
  /// Rebuilds a closed store and its index from the records. It needs room for one more copy of the live data.
  [[nodiscard]] static Result<Report> repair(const std::filesystem::path& folder, const Options& options = {});

  /// Atomic; of two writes to one chunk the later wins. After an error a crash leaves it wholly there or not at all.
  [[nodiscard]] Result<void> commit(std::span<const Write> batch, const Commit& how = {});
  [[nodiscard]] Result<void> put(ChunkPos pos, Bytes value, const Commit& how = {});
  [[nodiscard]] Result<void> erase(ChunkPos pos, const Commit& how = {});
  [[nodiscard]] Result<void> sync();
  /// The last mark that was committed, or 0.
  std::uint64_t mark() const;
  /// Takes writes again after a failure, from what the disk really holds. Commits that were not yet durable may be
  /// gone, so go on from mark(). Fails if the disk still does.
  [[nodiscard]] Result<void> resume();

  Snapshot snapshot() const;
  /// Each is atomic and durable, and returns the number of chunks. An import replaces all that its octant held;
  /// a write that runs meanwhile lands on top.
  [[nodiscard]] Result<std::uint64_t> import_octant(const std::filesystem::path& file);
  [[nodiscard]] Result<std::uint64_t> drop_octant(Octant octant);

  /// Reads and verifies the index and every chunk, while writes go on.
  [[nodiscard]] Report check() const;
  /// Rewrites the store in key order and gives the free space back, while reads and writes go on.
  [[nodiscard]] Result<void> compact();
  /// One step of what the background thread does. True: there is more to do.
  [[nodiscard]] Result<bool> maintain();
  /// Takes up to some milliseconds, since it looks up each index entry that waits in memory.
  Stats stats() const;
};

}  // namespace worldhold::store
