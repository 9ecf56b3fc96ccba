#include <algorithm>

#include "worldhold/net/address_limit.hpp"

namespace worldhold::net {

bool AddressLimit::admits(Address peer, Instant now) {
  if (cost_ == Duration()) return true;
  peer.port = 0;
  if (!peer.is_v4()) std::fill(peer.ip.begin() + 8, peer.ip.end(), 0);
  const std::lock_guard lock(mutex_);
  if (now - swept_ > period_) {
    swept_ = now;
    for (auto entry = paid_until_.begin(); entry != paid_until_.end();)
      entry = entry->second <= now ? paid_until_.erase(entry) : std::next(entry);
  }
  Instant& paid_until = paid_until_[peer];
  const Instant then = std::max(paid_until, now) + cost_;
  if (then - now > period_) return false;
  paid_until = then;
  return true;
}

}  // namespace worldhold::net
