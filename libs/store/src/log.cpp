#include "log.hpp"

#include <thread>

namespace worldhold::store {
namespace {

constexpr std::uint64_t closed_flag = std::uint64_t{1} << 63;
constexpr std::uint64_t one_claim = std::uint64_t{1} << 32;

constexpr std::uint32_t room_in(std::uint64_t state) { return static_cast<std::uint32_t>(state); }
constexpr std::uint64_t claims_in(std::uint64_t state) { return (state & ~closed_flag) / one_claim; }

}  // namespace

void Log::continue_from(Segment& head) {
  for (Slab& slab : slabs_) slab.state = closed_flag;
  head_ = &head;
  capacity_ = segments_.capacity() - header_bytes_max;
  durable_ = {head.name.serial, head.length};
  open(head.length, 0);
}

Log::Claim Log::try_claim(std::uint32_t bytes) {
  Slab& slab = slabs_[closed_.load(std::memory_order_acquire) % slab_count];
  std::uint64_t state = slab.state.load(std::memory_order_relaxed);
  do {
    if ((state & closed_flag) != 0 || room_in(state) < bytes) return {};
  } while (!slab.state.compare_exchange_weak(state, state + one_claim - bytes));
  const std::uint32_t at = slab.room - room_in(state);
  return {&slab, &slab.buffer[at], slab.segment, slab.offset + at};
}

Log::Claim Log::claim(std::uint32_t bytes, std::uint64_t round) {
  if (const Claim claim = try_claim(bytes); claim.slab != nullptr) return claim;
  const std::lock_guard lock(turn_mutex_);
  if (const Claim claim = try_claim(bytes); claim.slab != nullptr) return claim;
  Slab* slab = turn(bytes, round, false);
  if (slab == nullptr) return {};
  return {slab, slab->buffer.data(), slab->segment, slab->offset, true};
}

void Log::finish(const Claim& claim) {
  const std::uint64_t state = claim.slab->state.fetch_sub(one_claim);
  if ((state & closed_flag) == 0 || claims_in(state) > 1) return;
  const std::lock_guard lock(filled_mutex_);
  filled_.notify_all();
}

/// Closes the open slab and opens the next, with its first `bytes` claimed.
Log::Slab* Log::turn(std::uint32_t bytes, std::uint64_t round, bool close_head) {
  if (closed_ + 1 - written_ >= slab_count) {
    const std::lock_guard lock(write_mutex_);
    write_slabs(closed_ + 2 - slab_count);
  }
  if (!folder_.ok()) return nullptr;

  Slab& slab = slabs_[closed_ % slab_count];
  slab.bytes = slab.room - room_in(slab.state.fetch_or(closed_flag));
  slab.span = Ref::to(head_->name.slot, slab.offset, slab.bytes).bits;
  std::uint32_t offset = slab.offset + slab.bytes;
  if (offset > 0 && (close_head || (bytes > 0 && offset + bytes > capacity_))) {
    const Header end{.kind = Kind::end, .stamp = log_stamp(round)};
    write_record(&slab.buffer[slab.bytes], end, {}, salt_at(head_->seed, offset));
    slab.bytes += end.record_bytes();
    Segment* next = segments_.start(Role::log, head_->name.serial + 1, log_stamp(round));
    if (next == nullptr) return nullptr;
    head_ = next;
    capacity_ = std::max(segments_.capacity(), next->file_bytes.load()) - header_bytes_max;
    offset = 0;
  }
  ++closed_;
  return &open(offset, bytes);
}

Log::Slab& Log::open(std::uint32_t offset, std::uint32_t bytes) {
  Slab& slab = slabs_[closed_ % slab_count];
  while (slab.readers > 0) std::this_thread::yield();
  const std::size_t buffer_bytes = std::max(bytes, slab_bytes) + header_bytes_max;
  if (slab.buffer.size() != buffer_bytes) slab.buffer = ZeroedArray<std::uint8_t>(buffer_bytes);
  slab.segment = head_;
  slab.offset = offset;
  slab.room = std::max(bytes, std::min(slab_bytes, capacity_ - std::min(capacity_, offset)));
  slab.span = Ref::to(head_->name.slot, offset, slab.room).bits;
  slab.state = (bytes > 0 ? one_claim : 0) + slab.room - bytes;
  return slab;
}

/// Writes slabs in order until `count` have been. The caller holds write_mutex_.
void Log::write_slabs(std::uint64_t count) {
  while (written_ < count) {
    Slab& slab = slabs_[written_ % slab_count];
    if (claims_in(slab.state) > 0) {
      std::unique_lock lock(filled_mutex_);
      filled_.wait(lock, [&] { return claims_in(slab.state) == 0; });
    }
    writer_.append(*slab.segment, {slab.buffer.data(), slab.bytes});
    // A slab that did not reach its file stays, since readers have been promised its records.
    if (!folder_.ok()) return;
    slab.span = 0;
    ++written_;
  }
}

void Log::write_closed() {
  const std::unique_lock lock(write_mutex_, std::try_to_lock);
  if (lock) write_slabs(closed_);
}

LogPosition Log::end_locked() const {
  const Slab& slab = slabs_[closed_ % slab_count];
  return {slab.segment->name.serial, slab.offset + slab.room - room_in(slab.state)};
}

LogPosition Log::end() {
  const std::lock_guard lock(turn_mutex_);
  return end_locked();
}

void Log::close_head(std::uint64_t round) {
  const std::lock_guard lock(turn_mutex_);
  turn(0, round, true);
}

LogPosition Log::write_all() {
  std::unique_lock turn_lock(turn_mutex_);
  const Slab* next = turn(0, 0, false);
  if (next == nullptr) return {};
  const LogPosition reached{head_->name.serial, next->offset};
  const std::uint64_t count = closed_;
  turn_lock.unlock();
  const std::lock_guard lock(write_mutex_);
  write_slabs(count);
  return reached;
}

Result<void> Log::sync(LogPosition position) {
  std::unique_lock lock(sync_mutex_);
  synced_.wait(lock, [&] { return !syncing_ || durable_ >= position; });
  if (durable_ >= position) return {};
  syncing_ = true;
  lock.unlock();

  const LogPosition reached = write_all();
  if (!synced_file_) synced_file_ = folder_.open(synced_file);
  writer_.sync();
  folder_.sync_names();
  save_synced(folder_, synced_file_.get(), reached);

  lock.lock();
  auto status = folder_.status();
  if (status) durable_ = reached;
  syncing_ = false;
  synced_.notify_all();
  return status;
}

void Log::quiesce() {
  std::unique_lock sync_lock(sync_mutex_);
  synced_.wait(sync_lock, [&] { return !syncing_; });
  const std::scoped_lock lock(turn_mutex_, write_mutex_);
}

bool Log::read(Ref ref, std::uint64_t salt, Key key, Buffer& value, Header* header) const {
  const auto holds = [&](Ref span) {
    return span.slot() == ref.slot() && span.offset() <= ref.offset() && ref.end() <= span.end();
  };
  for (const Slab& slab : slabs_) {
    if (!holds(Ref{slab.span})) continue;
    bool sound = false;
    ++slab.readers;
    if (const Ref span{slab.span}; holds(span)) {
      sound = read_record({&slab.buffer[ref.offset() - span.offset()], ref.bytes()}, salt, key, value, header);
    }
    --slab.readers;
    if (sound) return true;
  }
  return false;
}

}  // namespace worldhold::store
