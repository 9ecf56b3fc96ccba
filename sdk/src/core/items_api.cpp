// The C functions for items.
#include "c_text.hpp"
#include "handle.hpp"

using namespace worldhold;

namespace {

static_assert(WH_OFFER == value_of(ItemVerb::offer) && WH_DISCARD == value_of(ItemVerb::discard));

std::vector<Item> items_from(const wh_item* items, size_t count) {
  std::vector<Item> owned;
  for (const wh_item& item : std::span(items, count))
    owned.push_back({sdk::text_or_empty(item.kind), item.amount, ItemId{item.id}});
  return owned;
}

std::vector<Item> items_in(const client::Belongings& belongings, uint32_t list) {
  if (list == WH_INVENTORY) return belongings.inventory();
  if (list == WH_CHEST) return belongings.container().value_or(ContainerView()).items;
  return list == WH_MY_OFFER ? belongings.trade().mine : belongings.trade().theirs;
}

}  // namespace

const wh_item* wh_items(wh_client* client, uint32_t list, size_t* count) {
  *count = 0;
  if (list > WH_CHEST) return nullptr;
  auto& [owned, shown] = client->item_lists[list];
  owned = items_in(client->core().belongings(), list);
  shown.clear();
  for (const Item& item : owned)
    shown.push_back({item.amount, value_of(item.id), item.kind.c_str(), item.data.c_str()});
  *count = shown.size();
  return shown.data();
}

bool wh_get_trade(wh_client* client, wh_trade* trade) {
  const TradeView& view = client->core().belongings().trade();
  *trade = {value_of(view.partner), view.partner_name.c_str(), view.i_confirmed, view.they_confirmed};
  return view.open;
}

uint32_t wh_use_items(wh_client* client, const wh_item_action* action) {
  const auto request =
      action->verb > WH_DISCARD
          ? fail(Errc::invalid_argument, "there is no such verb for items")
          : client->core().use_items({.verb = static_cast<ItemVerb>(action->verb),
                                      .partner = EntityId{action->partner},
                                      .container = {action->chest.x, action->chest.y, action->chest.z},
                                      .items = items_from(action->items, action->item_count),
                                      .expected = items_from(action->expected, action->expected_count)});
  return client->check(request) ? *request : 0;
}
