#include "blueprint.hpp"
#include "call.hpp"

namespace worldhold::rules {
namespace {

Party holder_in(Call& call, Value value, bool may_be_offline) {
  if (lua_istable(call.state, value.index())) return value.voxel();
  if (lua_isinteger(call.state, value.index()) == 0 || !is_player(Handle{lua_tointeger(call.state, value.index())}))
    value.reject("a player, or a chest's position");
  if (!may_be_offline && !call.scene().type_of(value.player())) value.reject("a player who is online");
  return avatar_of(value.player());
}

/// A name, or an item's table, and then perhaps an amount.
Item item_in(Call& call, int argument, bool minted) {
  const Value given = call[argument];
  const bool is_table = lua_istable(call.state, given.index());
  const Value kind = is_table ? given["kind"] : given;
  const Value amount = is_table && !call[argument + 1].given() ? given["amount"] : call[argument + 1];
  Item item{kind.string(), amount.given() ? amount.integer(1, item_amount_max) : 1};
  if (is_table && minted) item.data = given["data"].string_or("");
  if (is_table && !minted && given["id"].given()) item.id = static_cast<ItemId>(given["id"].integer());
  const Blueprint* blueprint = call.vm.blueprint;
  if (minted && blueprint != nullptr && !blueprint->items.contains(item.kind) &&
      !call.scene().materials().find(item.kind))
    kind.reject("a defined item or material");
  return item;
}

constexpr Function of_items[] = {
    {"items.list", "holder: Holder", "Item[]", "What a player, online or not, or a chest holds.",
     [](Call& call) { call.give(call.scene().items(holder_in(call, call[1], true))); }},
    {"items.count", "holder: Holder, kind: string", "integer", "How many of a kind it holds.",
     [](Call& call) {
       std::int64_t count = 0;
       for (const Item& item : call.scene().items(holder_in(call, call[1], true)))
         count += item.kind == call[2].text() ? item.amount : 0;
       call.give(count);
     }},
    {"items.move", "from: Holder, to: Holder, item: string|Item, amount?: integer", "",
     "Moves items. Like the next three, it refuses the handler if they are not there, or there is no room.",
     [](Call& call) {
       call.scene().move(holder_in(call, call[1], false), holder_in(call, call[2], false), item_in(call, 3, false));
     }},
    {"items.mint", "to: Holder, item: string|Item, amount?: integer", "", "Makes items. One with `data` is unique.",
     [](Call& call) { call.scene().move({}, holder_in(call, call[1], false), item_in(call, 2, true)); }},
    {"items.burn", "from: Holder, item: string|Item, amount?: integer", "", "Destroys items.",
     [](Call& call) { call.scene().move(holder_in(call, call[1], false), {}, item_in(call, 2, false)); }},
    {"items.deliver", "to: Entity, item: string|Item, amount?: integer, from?: Holder", "",
     "Moves items to a player who need not be online, or without `from` mints them there.",
     [](Call& call) {
       const bool minted = !call[4].given();
       call.scene().move(minted ? Party() : holder_in(call, call[4], false), avatar_of(call[1].player()),
                         item_in(call, 2, minted));
     }},
};

}  // namespace

std::span<const Function> item_functions() { return of_items; }

}  // namespace worldhold::rules
