#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <span>

#include "key.hpp"
#include "worldhold/store/store.hpp"

namespace worldhold::store {

/// Keeps the writers of one chunk in turn, so that the log and the index agree on their order. The world starts under
/// one lock. Where writers keep meeting, a lock splits along the face of the largest octant that parts them.
class OctantLocks {
 public:
  class Held {
   public:
    Held(const Held&) = delete;
    ~Held();

   private:
    friend class OctantLocks;
    Held(OctantLocks& locks, std::uint32_t mask, Key split) : locks_(locks), mask_(mask), split_(split) {}

    OctantLocks& locks_;
    std::uint32_t mask_;
    /// Where to split once the locks are released, or 0.
    Key split_;
  };

  /// `with_mark` also puts the holder in turn with the others that commit a mark.
  [[nodiscard]] Held lock(std::span<const Write> batch, bool with_mark);
  [[nodiscard]] Held lock_all();
  /// Joins neighbours for which nobody has waited since the last call.
  void merge_quiet();
  std::uint32_t count() const { return count_; }

 private:
  static constexpr std::uint32_t locks_max = 32;

  struct alignas(64) Lock {
    std::mutex mutex;
    std::uint32_t waits = 0;
    Key last_key = 0;
  };

  std::uint32_t index_of(Key key) const;
  void unlock(std::uint32_t mask);
  void split_at(Key first);

  std::array<Lock, locks_max> locks_;
  // These change only under all locks, but are read before taking any; `layout_` tells whether that was in time.
  std::array<std::atomic<Key>, locks_max> firsts_{};
  std::atomic<std::uint32_t> count_ = 1, layout_ = 0;
};

}  // namespace worldhold::store
