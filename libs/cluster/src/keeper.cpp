#include "keeper.hpp"

namespace worldhold::cluster {

namespace {

/// So that a hint fits a message, and one large import holds up no hand-over for long.
constexpr std::size_t locks_a_trade_max = 16'384;

}  // namespace

void Keeper::gather() {
  std::vector<Release> let_go;
  releases.collect(let_go);
  for (const Release& release : let_go) {
    // The simulation has yet to hear of a later grant, and will then believe it.
    if (const std::uint64_t* serial = find_in(granted_, release.lock); serial != nullptr && *serial != release.serial)
      continue;
    granted_.erase(release.lock);
    releasing_.push_back(release);
  }
  std::vector<Want> asked;
  wants.collect(asked);
  for (const auto& [lock, age] : asked) {
    if (granted_.contains(lock)) continue;
    Age& oldest = wanted_.try_emplace(lock, age).first.value();
    oldest = std::min(oldest, age);
  }
  // Whoever still wants one of these asks again.
  for (const Release& release : releasing_) wanted_.erase(release.lock);
}

Result<std::vector<Registry::Holding>> Keeper::exchange() {
  Release needs;
  std::vector<Registry::Holding> given;
  for (const Release& release : releasing_) {
    needs = {.chunks = std::max(needs.chunks, release.chunks),
             .players = std::max(needs.players, release.players),
             .avatars = needs.avatars || release.avatars};
    given.push_back({release.lock, release.to});
  }
  std::vector<LockId> locks;
  for (auto want = wanted_.begin(); want != wanted_.end() && locks.size() < locks_a_trade_max; ++want)
    locks.push_back(want->first);
  auto holdings = duties_.save(needs).and_then([&] { return registry_.trade_locks(self_, std::move(locks), given); });
  if (!holdings) return holdings;
  releasing_.clear();
  std::map<NodeId, hint::Handed> handed;
  for (const auto& [lock, to] : given) {
    if (to != NodeId{} && handed[to].locks.size() < locks_a_trade_max) handed[to].locks.push_back(lock);
  }
  for (const auto& [to, hint] : handed) courier_.tell(to, hint);
  return holdings;
}

Result<std::vector<Grant>> Keeper::trade(const ClusterView& view) {
  gather();
  std::vector<Grant> grants;
  if (wanted_.empty() && releasing_.empty()) return grants;
  const auto holdings = exchange();
  if (!holdings) return fail(holdings.error());
  std::vector<Registry::Holding> void_ones;
  std::map<NodeId, std::vector<Ask>> asks;
  for (const auto& [lock, holder] : *holdings) {
    if (holder == self_) {
      grants.push_back({lock, ++last_serial_});
    } else if (view.has_gone(holder)) {
      void_ones.push_back({lock, holder});
    } else {
      if (const Age age = wanted_.at(lock); age != only_if_free) asks[holder].push_back({self_, holder, age, lock});
      wanted_.erase(lock);
    }
  }
  for (const auto& [holder, list] : asks) courier_.tell(holder, list);
  if (const auto freed = void_ones.empty() ? Result<void>() : registry_.free_locks(void_ones); !freed)
    return fail(freed.error());
  if (const auto read = grants.empty() ? Result<void>() : duties_.refresh(grants); !read) return fail(read.error());
  for (const Grant& grant : grants) {
    granted_[grant.lock] = grant.serial;
    wanted_.erase(grant.lock);
  }
  return grants;
}

}  // namespace worldhold::cluster
