#include "cleaner.hpp"

#include <algorithm>

namespace worldhold::store {
namespace {

constexpr std::uint64_t mebibyte = 1 << 20;
constexpr std::uint64_t usual_header_bytes = 18, erasure_bytes = usual_header_bytes + sizeof(Ref);

std::uint64_t least_disk_bytes(const Options& options) { return 32 * std::uint64_t{options.segment_bytes}; }

double live_share(const Segment* segment) { return static_cast<double>(segment->live_bytes) / segment->file_bytes; }

}  // namespace

Allowance::Allowance(const Totals& totals, const Options& options)
    : live_bytes(totals.chunk_bytes + totals.index_bytes) {
  // Twice the values themselves, unless they are so small that their headers would leave the cleaner no room.
  const std::uint64_t values = totals.chunk_bytes - std::min(totals.chunk_bytes, totals.chunks * usual_header_bytes);
  const std::uint64_t least = least_disk_bytes(options);
  disk_bytes = std::max({2 * values, live_bytes * 3 / 2 + totals.index_bytes, least});
  round_bytes = std::min(std::max(disk_bytes / 32, least / 8), 256 * mebibyte);
}

bool Cleaner::has_work(bool at_leisure) const {
  return task_ != Task::none || behind_ || (at_leisure && may_restore_order());
}

bool Cleaner::wants_tidying() const {
  const std::uint64_t live = allowance().live_bytes;
  return live <= least_disk_bytes(options_) / 2 && used_bytes() > live + live / 4 + options_.segment_bytes / 16;
}

std::uint64_t Cleaner::disk_bytes_wanted() const {
  return compacting() ? 0 : allowance().disk_bytes - allowance().round_bytes;
}

bool Cleaner::may_restore_order() const {
  const Checkpoint& saved = session_.saved;
  // A new way through the index has to be worth reading all of it.
  const std::uint64_t credit_min =
      std::max(least_disk_bytes(options_) / 8, saved.order_cursor == 0 ? 4 * saved.totals.index_bytes : 0);
  return saved.order_credit >= credit_min && used_bytes() + 2 * allowance().round_bytes <= allowance().disk_bytes;
}

std::vector<Segment*> Cleaner::choose_victims() const {
  const Allowance may = allowance();
  const Checkpoint& saved = session_.saved;
  // Until the next victims are free, there is to be room for two more rounds and for that cleaning's own copies.
  const std::uint64_t headroom = 3 * may.round_bytes + std::min(saved.totals.index_bytes, may.round_bytes);
  // Each sweep reads the whole index, so in a very large store it frees more at once, over several rounds.
  const std::uint64_t lump = std::max(std::min(may.live_bytes / 16, 8 * saved.totals.index_bytes), may.round_bytes);
  const std::uint64_t extra = lump - may.round_bytes;
  auto excess = static_cast<std::int64_t>(used_bytes() + headroom + extra / 4 - may.disk_bytes);
  if (excess <= 0) return {};
  excess += static_cast<std::int64_t>(extra);

  std::vector<Segment*> victims = session_.segments.in(Segment::State::used);
  std::erase_if(victims, [&](const Segment* segment) {
    const bool growing = (segment->name.role == Role::log && segment->name.serial >= saved.log_end.serial) ||
                         segment == session_.data.head() || segment == session_.index.head();
    return growing || segment->stuck || segment->live_bytes >= segment->file_bytes / 10 * 9;
  });
  std::ranges::stable_sort(victims, {}, live_share);
  std::size_t count = 0;
  for (; count < victims.size() && excess > 0; ++count)
    excess -= victims[count]->file_bytes - victims[count]->live_bytes;
  victims.resize(count);
  return victims;
}

void Cleaner::begin_task(Task task, const std::vector<Segment*>& victims) {
  for (Segment* segment : victims) segment->victim = true;
  task_ = victims.empty() ? Task::none : task;
  cursor_ = victims.empty() ? key_end : 0;
}

void Cleaner::begin_compaction(Task task, LogPosition log_end) {
  session_.index.close_head();
  if (task == Task::compaction) session_.data.close_head();
  std::vector<Segment*> victims = session_.segments.in(Segment::State::used);
  std::erase_if(victims, [&](const Segment* segment) {
    if (task == Task::erasures) return segment->name.role != Role::index;
    return segment->name.role == Role::log && segment->name.serial >= log_end.serial;
  });
  begin_task(task, victims);
}

void Cleaner::end_task(LogPosition log_end) {
  for (Segment* segment : session_.segments.in(Segment::State::used)) {
    if (std::exchange(segment->victim, false)) segment->stuck = true;
  }
  const std::uint64_t erasures = session_.saved.totals.erasures;
  const Task ended = std::exchange(task_, Task::none);
  // Only now are the old values gone that the erasures stood guard over.
  if (ended == Task::compaction && erasures > 0) return begin_compaction(Task::erasures, log_end);
  if (ended != Task::space) erasures_kept_ = erasures;
}

Checkpoint Cleaner::restore_order(const Round& round) {
  const Checkpoint& saved = session_.saved;
  const auto budget = static_cast<std::int64_t>(std::min({saved.order_credit, allowance().round_bytes, 32 * mebibyte}));
  Sweep sweep{saved.order_cursor, budget, true};
  Checkpoint next = fold(session_, round, sweep);
  next.order_credit -= std::min<std::uint64_t>(next.order_credit, budget - sweep.budget_bytes);
  if (saved.order_cursor == 0 && sweep.cursor == key_end) next.order_credit = 0;
  next.order_cursor = sweep.cursor % key_end;
  return next;
}

Result<void> Cleaner::checkpoint(const Round& round, bool at_leisure) {
  const std::uint64_t used_before = used_bytes();
  Checkpoint next;
  if (task_ == Task::none && at_leisure && may_restore_order()) {
    next = restore_order(round);
  } else {
    if (starts_compaction()) begin_compaction(Task::compaction, round.log_end);
    if (task_ == Task::none) begin_task(Task::space, choose_victims());
    Sweep sweep{cursor_, static_cast<std::int64_t>(4 * allowance().round_bytes)};
    next = fold(session_, round, sweep);
    cursor_ = sweep.cursor;
  }
  const Allowance may(next.totals, options_);
  next.order_credit =
      compacting() ? 0 : std::min(next.order_credit + 2 * round.changes->log_bytes(), 2 * may.live_bytes);
  if (auto saved = session_.save(next); !saved) return saved;
  if (task_ != Task::none && cursor_ == key_end) end_task(round.log_end);

  const bool got_on = !round.changes->empty() || used_bytes() < used_before;
  behind_ = got_on && used_bytes() + 2 * may.round_bytes > may.disk_bytes && !choose_victims().empty();
  // A segment that nobody overwrites would keep every later erasure alive for good.
  const std::uint64_t erasures = next.totals.erasures;
  if (task_ == Task::none && erasures > 2 * erasures_kept_ &&
      erasures * erasure_bytes > std::max(next.totals.chunk_bytes / 4, least_disk_bytes(options_) / 8)) {
    request_compaction();
  }
  return {};
}

}  // namespace worldhold::store
