#include "octant_locks.hpp"

#include <bit>
#include <utility>

namespace worldhold::store {
namespace {

constexpr std::uint32_t waits_to_split = 2;

/// Whether it had to wait. A holder is usually done sooner than a sleep would be.
bool acquire(std::mutex& mutex) {
  if (mutex.try_lock()) return false;
  for (int attempt = 0; attempt < 64; ++attempt) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#endif
    if (mutex.try_lock()) return true;
  }
  mutex.lock();
  return true;
}

/// The first key of the largest octant that holds the higher key but not the lower, or 0 if they are the same.
Key face_between(Key one, Key other) {
  if (one == other) return 0;
  return KeyRange::around(std::max(one, other), (std::bit_width(one ^ other) - 1) / 3 * 3).first;
}

}  // namespace

OctantLocks::Held::~Held() {
  locks_.unlock(mask_);
  if (split_ != 0) locks_.split_at(split_);
}

std::uint32_t OctantLocks::index_of(Key key) const {
  const std::uint32_t count = count_.load(std::memory_order_relaxed);
  std::uint32_t index = 0;
  for (std::uint32_t step = locks_max / 2; step > 0; step /= 2) {
    index += step * ((index + step < count) & (firsts_[index + step].load(std::memory_order_relaxed) <= key));
  }
  return index;
}

OctantLocks::Held OctantLocks::lock(std::span<const Write> batch, bool with_mark) {
  const Key first_key = batch.empty() ? 0 : key_of(batch.front().pos);
  for (;;) {
    const std::uint32_t layout = layout_.load(std::memory_order_acquire);
    const std::uint32_t first = index_of(first_key);
    std::uint32_t mask = 1U << first | (with_mark ? 1 : 0);
    for (std::size_t at = 1; at < batch.size(); ++at) mask |= 1U << index_of(key_of(batch[at].pos));

    for (std::uint32_t rest = mask; rest != 0; rest &= rest - 1) {
      Lock& lock = locks_[std::countr_zero(rest)];
      if (acquire(lock.mutex)) ++lock.waits;
    }
    if (layout_.load(std::memory_order_relaxed) != layout) {
      unlock(mask);
      continue;
    }
    Lock& lock = locks_[first];
    const Key before = std::exchange(lock.last_key, first_key);
    const bool splits = lock.waits >= waits_to_split && count_ < locks_max && index_of(before) == first;
    if (splits) lock.waits = 1;
    return {*this, mask, splits ? face_between(before, first_key) : 0};
  }
}

OctantLocks::Held OctantLocks::lock_all() {
  for (Lock& lock : locks_) lock.mutex.lock();
  return {*this, ~0U, 0};
}

void OctantLocks::unlock(std::uint32_t mask) {
  for (; mask != 0; mask &= mask - 1) locks_[std::countr_zero(mask)].mutex.unlock();
}

void OctantLocks::split_at(Key first) {
  const Held all = lock_all();
  const std::uint32_t index = index_of(first);
  if (count_ == locks_max || firsts_[index] == first) return;
  for (std::uint32_t at = count_++; at > index; --at) {
    firsts_[at] = at == index + 1 ? first : firsts_[at - 1].load();
    locks_[at].waits = locks_[at - 1].waits;
  }
  ++layout_;
}

void OctantLocks::merge_quiet() {
  if (count_ == 1) return;
  const Held all = lock_all();
  std::uint32_t kept = 0;
  for (std::uint32_t at = 0; at < count_; ++at) {
    firsts_[kept++] = firsts_[at].load();
    if (at + 1 < count_ && locks_[at].waits == 0 && locks_[at + 1].waits == 0) ++at;
  }
  for (Lock& lock : locks_) lock.waits = 0;
  count_ = kept;
  ++layout_;
}

}  // namespace worldhold::store
