#include "downloads.hpp"

#include <algorithm>

namespace worldhold::assets {

void Downloads::handle_reply(TransferId id, const Reply& reply, Instant now) {
  const auto at = transfers_.find(id);
  if (at == transfers_.end()) return;
  Transfer& transfer = at->second;
  if (const auto setback = link_.judge(pack_path(transfer.pack), reply)) return give_up(at, *setback, now);
  transfer.replied = true;
  transfer.whole = reply.status == 200;
  transfer.position = transfer.whole ? 0 : reply.offset.value_or(transfer.first);
  // Some servers answer 200 when the range is the whole file.
  const bool were_ignored = std::exchange(ranges_ignored_, transfer.whole && (ranges_ignored_ || transfer.first > 0));
  if (were_ignored && !transfer.whole) {
    for (Want* want : load_of(at)) {
      if (want->next_byte() < transfer.first || want->end() > transfer.end) wants_.queue(*want);
    }
  }
}

void Downloads::handle_data(TransferId id, Bytes bytes, Instant now) {
  const auto found = transfers_.find(id);
  if (found == transfers_.end() || !found->second.replied) return;
  Transfer& transfer = found->second;
  transfer.stall.count(bytes.size(), now);
  const std::uint64_t first = transfer.position;
  const std::uint64_t end = transfer.position += bytes.size();

  auto at = wants_.by_place().lower_bound({transfer.pack, transfer.cursor});
  while (at != wants_.by_place().end() && at->first < Place{transfer.pack, end}) {
    Want& want = (at++)->second;
    if (want.transfer != id) continue;
    transfer.cursor = want.blob.offset;
    if (want.next_byte() < first || want.next_byte() >= end) return;
    const Bytes part = bytes.subspan(static_cast<std::size_t>(want.next_byte() - first),
                                     static_cast<std::size_t>(std::min(end, want.end()) - want.next_byte()));
    transfer.useful_bytes += part.size();
    if (part.size() == want.blob.stored_size) {
      complete(want, part, now);
      continue;
    }
    want.received.reserve(want.blob.stored_size);
    ByteWriter(want.received).raw(part);
    if (want.next_byte() < want.end()) return;
    complete(want, std::exchange(want.received, {}), now);
  }
}

void Downloads::handle_end(TransferId id, const std::string& failure, Instant now) {
  const auto at = transfers_.find(id);
  if (at == transfers_.end()) return;
  const Transfer& transfer = at->second;
  if (wants_.load_of(id) == 0) {
    adapt_span(transfer, now);
    transfers_.erase(at);
  } else if (const std::string path = pack_path(transfer.pack); !failure.empty()) {
    give_up(at, link_.cut(path, failure), now);
  } else {
    give_up(at, {Setback::Kind::refused, link_.error(Errc::corrupt, path, "the file is shorter than published")}, now);
  }
}

std::vector<Want*> Downloads::load_of(Transfers::iterator transfer) {
  std::vector<Want*> load;
  const std::size_t count = wants_.load_of(transfer->first);
  auto at = wants_.by_place().lower_bound({transfer->second.pack, transfer->second.cursor});
  for (; load.size() < count && at != wants_.by_place().end(); ++at) {
    if (at->second.transfer == transfer->first) load.push_back(&at->second);
  }
  return load;
}

void Downloads::complete(Want& want, Bytes stored, Instant now) {
  const auto cached = store_.accept(want.blob, want.kind, stored, plain_);
  if (!cached) {
    // Without jitter, so that the neighbours which fail with it are asked for together again.
    blame(want, link_.error(Errc::corrupt, pack_path(want.blob.pack), "the bytes do not match their hash"),
          now + link_.options().backoff * (1 << std::min(want.failures, 5)));
    return;
  }
  strikes_ = 0;
  const Want taken = wants_.take(want);
  for (const Claim& claim : taken.claims) listener_.arrived(claim, taken.blob, plain_, *cached);
}

void Downloads::give_up(Transfers::iterator at, const Setback& setback, Instant now) {
  const std::vector<Want*> load = load_of(at);
  const Transfer transfer = at->second;
  link_.abort(at->first);
  transfers_.erase(at);
  if (load.empty()) return;

  const bool fruitful = transfer.useful_bytes >= 1024;
  const bool refused = setback.kind == Setback::Kind::refused;
  const bool broke_at_one_blob = setback.kind == Setback::Kind::cut && transfer.replied;
  const Instant wakes = now + link_.backoff(load.front()->failures + 1);
  const Place front = load.front()->place();
  bool exhausted = false;
  for (Want* want : load) {
    if (fruitful || setback.kind == Setback::Kind::throttled || (broke_at_one_blob && want->place() != front)) {
      wants_.queue(*want);
    } else {
      exhausted |= !blame(*want, setback.error, wakes);
    }
  }
  if (fruitful) return;
  if (refused) {
    missed_pack_ = true;
    if (exhausted) lose_waiting(front, {transfer.pack, UINT64_MAX}, setback.error);
    return;
  }

  if (transfer.round == strikes_) ++strikes_;
  last_strike_ = now;
  pause_reason_ = setback.error;
  resumes_ = std::max(resumes_, now + setback.retry_after);
  if (strikes_ >= link_.options().attempts) {
    lose_waiting({}, {UINT64_MAX, UINT64_MAX}, setback.error);
  } else {
    resumes_ = std::max(resumes_, now + link_.backoff(strikes_));
  }
}

bool Downloads::blame(Want& want, const Error& error, Instant wakes) {
  const bool again = ++want.failures < link_.options().attempts;
  if (again) {
    wants_.sleep(want, wakes);
  } else {
    lose(want, error);
  }
  return again;
}

void Downloads::lose(Want& want, const Error& error) {
  const Want taken = wants_.take(want);
  for (const Claim& claim : taken.claims) listener_.lost(claim, taken.blob, error);
}

void Downloads::lose_waiting(Place first, Place end, const Error& error) {
  for (auto at = wants_.by_place().lower_bound(first); at != wants_.by_place().end() && at->first < end;) {
    Want& want = (at++)->second;
    if (want.transfer == 0) lose(want, error);
  }
}

}  // namespace worldhold::assets
