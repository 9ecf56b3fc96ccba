#pragma once

#include <atomic>
#include <optional>
#include <vector>

#include "record.hpp"
#include "zeroed_array.hpp"

namespace worldhold::store {

/// The index entries of one round, which wait in memory for its checkpoint. It only grows, so every earlier moment can
/// still be read. Nobody takes a lock, but two writers of one key must not overlap.
class Pending {
 public:
  /// Counts published batches.
  using Moment = std::uint32_t;
  static constexpr Moment latest = 0x7fff'ffff;

  /// It is full at `capacity` entries, or once they stand for `log_bytes_max` of log.
  Pending(std::uint32_t capacity, std::uint64_t log_bytes_max);

  /// The index of the first of `count` entries, which leads their batch. Nothing: it is full.
  std::optional<std::uint32_t> reserve(std::uint32_t count, std::uint64_t log_bytes);
  void set(std::uint32_t index, std::uint32_t leader, Change change);
  /// Shows the whole batch at once.
  void publish(std::uint32_t leader);
  /// A batch of one, for which there has to be room.
  void add(Change change, std::uint64_t log_bytes = 0);

  Moment now() const { return clock_; }
  /// Null if the key was not written.
  Ref find(Key key, Moment moment) const {
    if ((std::atomic_ref(filter_word(key)).load(std::memory_order_acquire) >> key % 64 & 1) == 0) return {};
    return search(key, moment);
  }
  /// Appends the entries in the box, the older ones of a key first.
  void collect(const ChunkBox& box, Moment moment, std::vector<Change>& out) const;

  std::uint32_t size() const { return static_cast<std::uint32_t>(used_); }
  std::uint64_t log_bytes() const { return (used_ >> 32) * log_unit; }
  bool empty() const { return used_ == 0; }
  /// Time for a checkpoint, if writers are not to wait for it.
  bool nearly_full() const { return size() >= capacity_ - capacity_ / 16 || log_bytes() >= log_bytes_max_ / 16 * 15; }

  /// The newest entry of each key, in key order. The table must have no writers left.
  class Sorted {
   public:
    explicit Sorted(const Pending& table);
    /// key_end once none is left.
    Key next_key() const { return at_ < count_ ? table_.entries_[order_[at_]].key : key_end; }
    Change take();

   private:
    const Pending& table_;
    ZeroedArray<std::uint32_t> order_;
    std::uint32_t at_ = 0, count_;
  };

 private:
  static constexpr std::uint64_t log_unit = 16;

  struct Entry {
    Key key;
    Ref ref;
    /// One more than the index of the next older entry of its bucket.
    std::uint32_t next;
    /// A leader's moment, or the index of a follower's leader.
    std::uint32_t state;
  };

  std::uint64_t& filter_word(Key key) const { return filter_[mix_bits(key >> sector_key_bits) & (filter_.size() - 1)]; }
  std::uint32_t& bucket(Key key) const { return buckets_[mix_bits(key) & (buckets_.size() - 1)]; }
  Ref search(Key key, Moment moment) const;
  bool visible(std::uint32_t index, Moment moment) const;
  Moment settle(std::uint32_t leader) const;

  const std::uint32_t capacity_;
  const std::uint64_t log_bytes_max_;
  ZeroedArray<Entry> entries_;
  ZeroedArray<std::uint32_t> buckets_;
  /// A word for each sector, shared by hash, with a bit for each chunk that may have been written.
  ZeroedArray<std::uint64_t> filter_;
  /// Entries in the low half, log units in the high one.
  alignas(64) std::atomic<std::uint64_t> used_ = 0;
  mutable std::atomic<Moment> clock_;
};

}  // namespace worldhold::store
