#include "trades.hpp"

namespace worldhold::sim {
namespace {

constexpr std::uint32_t trade_idle_seconds = 120;

bool same_goods(const std::vector<Item>& a, const std::vector<Item>& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](const Item& one, const Item& other) {
    return one.id == other.id && (one.id != ItemId{} || (one.kind == other.kind && one.amount == other.amount));
  });
}

}  // namespace

void Trades::offer(Player& player, const ItemAction& action, Transaction& transaction) {
  const AvatarId me = player.stored.id;
  const Player* partner = crowd_.player_of(action.partner);
  if (partner == nullptr || transaction.objects().population.hides(action.partner, handle_of(me)))
    return transaction.refuse(Refusal::no_partner);
  if (partner == &player) return transaction.refuse(Refusal::same_party);
  const Side* theirs = find_in(sides_, partner->stored.id);
  if (theirs != nullptr && theirs->partner != me) return transaction.refuse(Refusal::partner_busy);
  const bool opening = theirs == nullptr;
  if (opening && !within(context_.options.limits.trade_metres, crowd_.body_of(player).feet,
                         voxel_of(crowd_.body_of(*partner).feet))) {
    return transaction.refuse(Refusal::out_of_reach);
  }
  // In a cluster, this brings both to one server.
  transaction.holder(inventory_of(partner->stored.id));
  const Holder* held = transaction.holder(inventory_of(me));
  if (!crowd_.hosts(*partner)) transaction.park(Refusal::no_partner);
  if (transaction.stopped()) return;

  // Taking the goods from a copy shows that they are there, and fills in what a unique item is.
  std::vector<Item> goods = action.items;
  trial_.items = held->items;
  for (Item& item : goods) transaction.refuse(trial_.take(item));
  if (transaction.stopped()) return;

  if (opening) {
    cancel(me);
    sides_[partner->stored.id].partner = me;
  }
  Side& mine = sides_[me];
  mine.partner = partner->stored.id;
  mine.offer = std::move(goods);
  withdraw_confirmation(mine, Refusal::offer_changed);
  withdraw_confirmation(sides_.at(mine.partner), Refusal::offer_changed);
  note_change(me, mine.partner);
}

bool Trades::confirm(Player& player, Asker asker, const ItemAction& action, Transaction& transaction) {
  const AvatarId me = player.stored.id;
  const Holder* held = transaction.holder(inventory_of(me));
  if (held == nullptr) return true;
  if (held->keys.standing(action.key) != RecentKeys::Standing::fresh || action.key > request_key_max) {
    transaction.claim_key(me, action.key);
    return true;
  }
  Side* mine = find_in(sides_, me);
  const Player* partner = crowd_.player_of(action.partner);
  if (mine == nullptr || partner == nullptr || partner->stored.id != mine->partner) {
    transaction.refuse(Refusal::trade_cancelled);
    return true;
  }
  Side& theirs = sides_.at(mine->partner);
  // The request names the goods, so a confirmation that was on its way while they changed agrees to nothing.
  if (!same_goods(action.items, mine->offer) || !same_goods(action.expected, theirs.offer)) {
    transaction.refuse(Refusal::offer_changed);
    return true;
  }
  withdraw_confirmation(*mine, Refusal::offer_changed);
  if (!theirs.confirmation) {
    mine->confirmation = {asker, action.key};
    note_change(me, mine->partner);
    return false;
  }

  transaction.claim_key(me, action.key);
  if (!transaction.claim_key(mine->partner, theirs.confirmation->key)) transaction.refuse(Refusal::stale_key);
  for (Item& item : mine->offer) transaction.move(me, mine->partner, std::move(item), Cause::trade);
  for (Item& item : theirs.offer) transaction.move(mine->partner, me, std::move(item), Cause::trade);
  if (!transaction.stopped()) {
    transaction.commit();
    answers_.once_saved(std::exchange(theirs.confirmation, std::nullopt)->asker);
  }
  cancel(me, transaction.refusal());
  return true;
}

void Trades::withdraw_confirmation(Side& side, Refusal why) {
  if (side.confirmation) answers_.now(side.confirmation->asker, why);
  side.confirmation.reset();
  side.changed = context_.tick;
}

void Trades::cancel(AvatarId avatar, Refusal why) {
  const Side* mine = find_in(sides_, avatar);
  if (mine == nullptr) return;
  const AvatarId partner = mine->partner;
  for (const AvatarId each : {avatar, partner}) {
    const auto side = sides_.find(each);
    withdraw_confirmation(side.value(), why);
    sides_.erase(side);
  }
  note_change(avatar, partner);
}

void Trades::cancel_idle() {
  std::vector<AvatarId> idle;
  const auto is_idle = [&](const Side& side) {
    return context_.tick - side.changed > context_.ticks_in(trade_idle_seconds);
  };
  for (const auto& [avatar, side] : sides_) {
    if (is_idle(side) && is_idle(sides_.at(side.partner))) idle.push_back(avatar);
  }
  for (const AvatarId avatar : idle) cancel(avatar);
}

void Trades::note_change(AvatarId avatar, AvatarId partner) {
  // One trade's changes mostly come together.
  if (changed_.size() >= 2 && std::minmax(changed_.end()[-2], changed_.back()) == std::minmax(avatar, partner)) return;
  changed_.insert(changed_.end(), {avatar, partner});
}

void Trades::report() {
  std::sort(changed_.begin(), changed_.end());
  changed_.erase(std::unique(changed_.begin(), changed_.end()), changed_.end());
  for (const AvatarId avatar : changed_) {
    const Player* player = crowd_.player_of(avatar);
    if (player == nullptr) continue;
    TradeView view;
    if (const Side* mine = find_in(sides_, avatar)) {
      const Side& theirs = sides_.at(mine->partner);
      const Player& partner = *crowd_.player_of(mine->partner);
      view = {true,
              crowd_.entity_of(partner),
              partner.name,
              mine->offer,
              theirs.offer,
              mine->confirmation.has_value(),
              theirs.confirmation.has_value()};
    }
    context_.news.trades.push_back({player->session, std::move(view)});
  }
  changed_.clear();
}

}  // namespace worldhold::sim
