#include <algorithm>

#include "downloads.hpp"

namespace worldhold::assets {
namespace {

using namespace std::chrono_literals;

constexpr std::uint64_t span_least = 64 << 10;
constexpr std::uint64_t span_most = 8 << 20;
/// Unwanted bytes between two blobs cost less than a second request, up to about this many.
constexpr std::uint64_t gap_max = 16 << 10;
/// How much a request carries that is less urgent than its reason, or in front of it.
constexpr std::uint64_t riders_bytes_max = 64 << 10;
constexpr int blocking_connections = 4;

}  // namespace

std::optional<Instant> Downloads::pump(Instant now) {
  for (auto at = transfers_.begin(); at != transfers_.end();) {
    const auto current = at++;
    const Transfer& transfer = current->second;
    // Ending a transfer costs its connection, so one that is nearly through is left to finish.
    const bool unwanted = wants_.load_of(current->first) == 0;
    if (unwanted &&
        (transfer.whole || transfer.position > transfer.end || transfer.end - transfer.position > gap_max)) {
      link_.abort(current->first);
      transfers_.erase(current);
    } else if (transfer.stall.deadline(link_.options()) <= now) {
      give_up(current, link_.stalled(pack_path(transfer.pack)), now);
    }
  }
  if (resumes_ > now + retry_after_max) lose_waiting({}, {UINT64_MAX, UINT64_MAX}, pause_reason_);
  if (strikes_ >= link_.options().attempts && now > last_strike_ + 5s && transfers_.empty()) strikes_ = 0;

  std::optional<Instant> deadline = wants_.wake(now);
  while (Want* const seed = wants_.first_queued()) {
    if (join_whole_transfer(*seed)) continue;
    const Instant allowed = seed->priority.urgency == Urgency::idle ? std::max(resumes_, idle_resumes_) : resumes_;
    if (allowed > now) keep_earliest(deadline, allowed);
    if (allowed > now || !may_start(seed->priority.urgency)) break;
    start(*seed, now);
  }
  for (const auto& [id, transfer] : transfers_) keep_earliest(deadline, transfer.stall.deadline(link_.options()));
  return deadline;
}

bool Downloads::may_start(Urgency urgency) const {
  const int free = link_.options().connections - static_cast<int>(transfers_.size());
  Urgency most_urgent = Urgency::idle;
  for (const auto& [id, transfer] : transfers_) most_urgent = std::min(most_urgent, transfer.urgency);

  if (urgency == Urgency::blocking) return free > -blocking_connections;
  if (most_urgent == Urgency::blocking) return false;
  if (urgency == Urgency::soon) return free > 0;
  return (free > 2 || transfers_.empty()) && (urgency == Urgency::ahead || most_urgent == Urgency::idle);
}

bool Downloads::join_whole_transfer(Want& want) {
  if (!ranges_ignored_) return false;
  for (auto& [id, transfer] : transfers_) {
    if (transfer.pack != want.blob.pack || (transfer.replied && !transfer.whole)) continue;
    if (transfer.whole && transfer.position > want.next_byte()) continue;
    transfer.cursor = std::min<std::uint64_t>(transfer.cursor, want.blob.offset);
    wants_.move(want, id);
    return true;
  }
  return false;
}

void Downloads::start(Want& seed, Instant now) {
  const bool capped = seed.priority.urgency == Urgency::idle && idle_rate_ != 0;
  const std::uint64_t span = capped ? std::min(span_, idle_rate_ / 4) : span_;
  // Blobs that have failed travel apart from the others, so that they fail alone.
  const auto may_ride = [&](const Want& want) {
    return want.queued() && want.blob.pack == seed.blob.pack && want.failures == seed.failures &&
           want.priority.urgency == seed.priority.urgency;
  };

  std::vector<Want*> load{&seed};
  std::uint64_t first = seed.next_byte();
  std::uint64_t end = seed.end();
  std::uint64_t riders_bytes = 0;
  bool full = false;
  const auto at_seed = wants_.by_place().find(seed.place());
  for (auto at = std::next(at_seed); at != wants_.by_place().end(); ++at) {
    Want& want = at->second;
    if (!may_ride(want) || want.next_byte() > end + gap_max || want.end() <= end) break;
    if (want.priority != seed.priority) riders_bytes += want.end() - end;
    full = want.end() - first > span;
    if (full || riders_bytes > riders_bytes_max) break;
    end = want.end();
    load.push_back(&want);
  }
  std::uint64_t cursor = seed.blob.offset;
  for (auto at = std::make_reverse_iterator(at_seed); at != wants_.by_place().rend(); ++at) {
    Want& want = at->second;
    if (!may_ride(want) || want.end() + gap_max < first || want.end() > first) break;
    riders_bytes += first - want.next_byte();
    if (end - want.next_byte() > span || riders_bytes > riders_bytes_max) break;
    first = want.next_byte();
    cursor = want.blob.offset;
    load.push_back(&want);
  }

  // A cache on the way may hold the bad answer, so the last attempts go around it.
  const bool go_around = seed.failures > 0 && seed.failures + 2 >= link_.options().attempts;
  const TransferId id =
      link_.start({pack_path(seed.blob.pack) + (go_around ? link_.fresh_query() : ""), first, end - first});
  transfers_.emplace(id, Transfer{.pack = seed.blob.pack,
                                  .first = first,
                                  .end = end,
                                  .position = first,
                                  .cursor = cursor,
                                  .urgency = seed.priority.urgency,
                                  .started = now,
                                  .stall = StallWatch(now),
                                  .round = strikes_,
                                  .full = full && !capped});
  for (Want* want : load) wants_.move(*want, id);
  if (capped)
    idle_resumes_ = now + std::chrono::microseconds((ranges_ignored_ ? end : end - first) * 1'000'000 / idle_rate_);
}

void Downloads::adapt_span(const Transfer& transfer, Instant now) {
  const Duration took = now - transfer.started;
  if (transfer.full && took < 600ms) span_ = std::clamp(transfer.useful_bytes * 4, span_, span_most);
  if (transfer.full && took > 1500ms) span_ = std::clamp(transfer.useful_bytes / 2, span_least, span_);
}

}  // namespace worldhold::assets
