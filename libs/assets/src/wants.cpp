#include "wants.hpp"

#include <algorithm>

namespace worldhold::assets {

bool Wants::add(const Blob& blob, Cache::Kind kind, const Claim& claim) {
  const auto [at, is_new] = by_place_.try_emplace({blob.pack, blob.offset});
  Want& want = at->second;
  if (!is_new && want.blob != blob) return false;
  by_job_.emplace(claim.job, at->first);
  want.claims.push_back(claim);
  if (kind == Cache::Kind::manifest) want.kind = kind;
  if (is_new) {
    want.blob = blob;
    want.priority = claim.priority;
    want.sequence = ++sequence_;
    bytes_ += blob.stored_size;
    queued_.insert(queued_.end(), &want);
  } else if (claim.priority < want.priority) {
    update_priority(want);
  }
  return true;
}

void Wants::change_claims(JobId job, std::optional<Priority> priority) {
  for (auto at = by_job_.lower_bound({job, {}}); at != by_job_.end() && at->first == job;) {
    Want& want = by_place_.find(at->second)->second;
    if (priority) {
      for (Claim& claim : want.claims) claim.priority = claim.job == job ? *priority : claim.priority;
      ++at;
    } else {
      std::erase_if(want.claims, [&](const Claim& claim) { return claim.job == job; });
      at = by_job_.erase(at);
    }
    if (want.claims.empty()) {
      take(want);
    } else {
      update_priority(want);
    }
  }
}

void Wants::update_priority(Want& want) {
  const Priority best = std::min_element(want.claims.begin(), want.claims.end(), [](const Claim& a, const Claim& b) {
                          return a.priority < b.priority;
                        })->priority;
  if (best == want.priority) return;
  // It may be far back in a long transfer, so a promotion gets a request of its own, unless its bytes are coming in.
  const bool promoted = best.urgency < want.priority.urgency && best.urgency <= Urgency::soon;
  if (promoted && want.transfer != 0 && want.received.empty() && load_of(want.transfer) > 1) queue(want);
  const bool queued = queued_.erase(&want) != 0;
  want.priority = best;
  if (queued) queued_.insert(&want);
}

Want Wants::take(Want& want) {
  unlist(want);
  for (const Claim& claim : want.claims) by_job_.erase({claim.job, want.place()});
  bytes_ -= want.blob.stored_size;
  return std::move(by_place_.extract(want.place()).mapped());
}

std::optional<Instant> Wants::wake(Instant now) {
  while (!asleep_.empty() && asleep_.begin()->first <= now) queue(by_place_.find(asleep_.begin()->second)->second);
  return asleep_.empty() ? std::nullopt : std::optional(asleep_.begin()->first);
}

std::size_t Wants::load_of(TransferId transfer) const {
  const auto found = loads_.find(transfer);
  return found == loads_.end() ? 0 : found->second;
}

void Wants::unlist(Want& want) {
  if (want.wakes) {
    asleep_.erase({*want.wakes, want.place()});
  } else if (want.transfer == 0) {
    queued_.erase(&want);
  } else if (--loads_[want.transfer] == 0) {
    loads_.erase(want.transfer);
  }
}

void Wants::settle(Want& want, TransferId transfer, std::optional<Instant> wakes) {
  unlist(want);
  want.transfer = transfer;
  want.wakes = wakes;
  if (wakes) {
    asleep_.emplace(*wakes, want.place());
  } else if (transfer == 0) {
    queued_.insert(&want);
  } else {
    ++loads_[transfer];
  }
}

}  // namespace worldhold::assets
