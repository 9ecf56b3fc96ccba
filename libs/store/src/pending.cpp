#include "pending.hpp"

#include <numeric>

#include "worldhold/base/error.hpp"

namespace worldhold::store {
namespace {

// The states of an entry that are not moments.
constexpr std::uint32_t unpublished = 0, awaiting_moment = 1, follower_flag = 0x8000'0000;

}  // namespace

Pending::Pending(std::uint32_t capacity, std::uint64_t log_bytes_max)
    : capacity_(capacity),
      log_bytes_max_(log_bytes_max),
      entries_(capacity),
      buckets_(std::bit_floor(capacity | 1)),
      filter_(std::bit_floor(capacity / 4 | 1)),
      clock_(awaiting_moment) {}

std::optional<std::uint32_t> Pending::reserve(std::uint32_t count, std::uint64_t log_bytes) {
  const std::uint64_t wanted = (log_bytes + log_unit - 1) / log_unit << 32 | count;
  std::uint64_t used = used_.load(std::memory_order_relaxed);
  do {
    if (count > capacity_ - static_cast<std::uint32_t>(used)) return std::nullopt;
    if (log_bytes > 0 && (used >> 32) * log_unit >= log_bytes_max_) return std::nullopt;
  } while (!used_.compare_exchange_weak(used, used + wanted));
  return static_cast<std::uint32_t>(used);
}

void Pending::set(std::uint32_t index, std::uint32_t leader, Change change) {
  Entry& entry = entries_[index];
  entry.key = change.key;
  entry.ref = change.ref;
  if (index != leader) std::atomic_ref(entry.state).store(follower_flag | leader, std::memory_order_release);
  const std::atomic_ref head(bucket(change.key));
  entry.next = head.load(std::memory_order_relaxed);
  while (!head.compare_exchange_weak(entry.next, index + 1)) {
  }
  std::atomic_ref(filter_word(change.key)).fetch_or(std::uint64_t{1} << change.key % 64);
}

void Pending::publish(std::uint32_t leader) {
  std::atomic_ref(entries_[leader].state).store(awaiting_moment);
  settle(leader);
}

// A reader that meets a batch without a moment gives it one, rather than wait for its writer. That moment is later
// than any that has been read, so a snapshot never changes its mind.
Pending::Moment Pending::settle(std::uint32_t leader) const {
  const Moment moment = ++clock_;
  std::uint32_t state = awaiting_moment;
  return std::atomic_ref(entries_[leader].state).compare_exchange_strong(state, moment) ? moment : state;
}

void Pending::add(Change change, std::uint64_t log_bytes) {
  const auto index = reserve(1, 0);
  ensure(index.has_value(), "the table was made large enough");
  used_ += (log_bytes + log_unit - 1) / log_unit << 32;
  set(*index, *index, change);
  publish(*index);
}

bool Pending::visible(std::uint32_t index, Moment moment) const {
  std::uint32_t state = std::atomic_ref(entries_[index].state).load();
  if ((state & follower_flag) != 0) {
    index = state & ~follower_flag;
    state = std::atomic_ref(entries_[index].state).load();
  }
  if (state == awaiting_moment) state = settle(index);
  return state != unpublished && state <= moment;
}

Ref Pending::search(Key key, Moment moment) const {
  for (std::uint32_t link = std::atomic_ref(bucket(key)).load(); link != 0; link = entries_[link - 1].next) {
    if (entries_[link - 1].key == key && visible(link - 1, moment)) return entries_[link - 1].ref;
  }
  return {};
}

void Pending::collect(const ChunkBox& box, Moment moment, std::vector<Change>& out) const {
  const SectorBox sectors{sector_of(box.min), sector_of(box.max)};
  const SectorPos extent = sectors.max - sectors.min + SectorPos{1, 1, 1};
  const std::uint32_t count = size();
  // A sector costs about as much to probe as eight entries to scan.
  if (std::int64_t{extent.x} * extent.y * extent.z > count / 8) {
    const KeyRange keys{key_of(box.min), key_of(box.max)};
    for (std::uint32_t index = 0; index < count; ++index) {
      const Entry& entry = entries_[index];
      if (visible(index, moment) && keys.contains(entry.key) && box.contains(pos_of(entry.key))) {
        out.push_back({entry.key, entry.ref});
      }
    }
    return;
  }
  sectors.for_each([&](SectorPos sector) {
    const Key first = key_of(regrid<chunk_bits>(sector));
    for (std::uint64_t bits = std::atomic_ref(filter_word(first)).load(); bits != 0; bits &= bits - 1) {
      const Key key = first + std::countr_zero(bits);
      if (!box.contains(pos_of(key))) continue;
      if (const Ref ref = search(key, moment)) out.push_back({key, ref});
    }
  });
}

// A radix sort of indexes: it is stable, and needs a third of the memory that a copy of the entries would.
Pending::Sorted::Sorted(const Pending& table) : table_(table), order_(table.size()), count_(table.size()) {
  constexpr int digit_bits = 11;
  const Entry* entries = table.entries_.data();
  std::iota(order_.data(), order_.data() + count_, 0);
  Key varying = 0;
  for (std::uint32_t index = 0; index < count_; ++index) varying |= entries[index].key ^ entries[0].key;
  ZeroedArray<std::uint32_t> other(count_);
  while (varying != 0) {
    const int shift = std::countr_zero(varying);
    const auto digit = [&](std::uint32_t index) { return entries[index].key >> shift & ((1 << digit_bits) - 1); };
    std::array<std::uint32_t, 1 << digit_bits> starts{};
    for (std::uint32_t index = 0; index < count_; ++index) ++starts[digit(index)];
    std::uint32_t sum = 0;
    for (std::uint32_t& start : starts) start = std::exchange(sum, sum + start);
    for (std::uint32_t at = 0; at < count_; ++at) other[starts[digit(order_[at])]++] = order_[at];
    std::swap(order_, other);
    varying &= ~(Key{(1 << digit_bits) - 1} << shift);
  }
}

Change Pending::Sorted::take() {
  const Key key = next_key();
  while (next_key() == key) ++at_;
  return {key, table_.entries_[order_[at_ - 1]].ref};
}

}  // namespace worldhold::store
