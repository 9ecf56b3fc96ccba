#include "key_order.hpp"
#include <algorithm>
#include <bit>
#include "freezer.hpp"
#include "vm.hpp"

namespace worldhold::rules {
namespace {

struct OrderedKey {
  int type = LUA_TNIL;
  long double number = 0;  // Holds every integer and every float exactly.
  std::string_view text;   // The table keeps it alive.
  lua_Integer place = 0;

  bool operator<(const OrderedKey& other) const {
    return std::tie(type, number, text) < std::tie(other.type, other.number, other.text);
  }
};

OrderedKey key_at(lua_State* state, int index) {
  OrderedKey key{lua_type(state, index)};
  if (key.type == LUA_TSTRING) {
    key.text = text_at(state, index);
  } else if (key.type == LUA_TNUMBER) {
    key.number = lua_isinteger(state, index) != 0 ? static_cast<long double>(lua_tointeger(state, index))
                                                  : lua_tonumber(state, index);
  } else if (key.type == LUA_TBOOLEAN) {
    key.number = lua_toboolean(state, index);
  } else if (key.type != LUA_TNIL) {
    Vm::of(state).raise("expected keys that are strings, numbers or booleans, since others have no order");
  }
  return key;
}

int next_listed(lua_State* state) {
  for (lua_Integer place = lua_tointeger(state, lua_upvalueindex(3)) + 1;
       lua_rawgeti(state, lua_upvalueindex(2), place) != LUA_TNIL; ++place) {
    lua_pushinteger(state, place);
    lua_replace(state, lua_upvalueindex(3));
    lua_pushvalue(state, -1);
    if (lua_rawget(state, lua_upvalueindex(1)) != LUA_TNIL) return 2;
    lua_pop(state, 2);
  }
  return 1;
}

}  // namespace

lua_Integer push_ordered_keys(lua_State* state, int table) {
  table = lua_absindex(state, table);
  std::vector<OrderedKey> keys;
  lua_newtable(state);
  const int found = lua_gettop(state);
  for (lua_pushnil(state); lua_next(state, table) != 0;) {
    keys.push_back(key_at(state, -2));
    lua_copy(state, -2, -1);
    lua_rawseti(state, found, keys.back().place = std::ssize(keys));
  }
  Vm::of(state).charge(10 + keys.size() * (4 + std::bit_width(keys.size())));
  std::sort(keys.begin(), keys.end());
  lua_createtable(state, static_cast<int>(keys.size()), 0);
  lua_Integer count = 0;
  for (const OrderedKey& key : keys) {
    lua_rawgeti(state, found, key.place);
    lua_rawseti(state, -2, ++count);
  }
  lua_remove(state, found);
  return count;
}

int ordered_next(lua_State* state) {
  luaL_checktype(state, 1, LUA_TTABLE);
  lua_settop(state, 2);
  const OrderedKey after = key_at(state, 2);
  push_contents(state, 1);
  lua_pushnil(state);
  OrderedKey least;
  for (lua_pushnil(state); lua_next(state, 3) != 0; lua_pop(state, 1)) {
    Vm::of(state).charge(3);
    const OrderedKey key = key_at(state, -2);
    if (!(after < key) || (least.type != LUA_TNIL && least < key)) continue;
    least = key;
    lua_copy(state, -2, 4);
  }
  if (least.type == LUA_TNIL) return 1;
  lua_pushvalue(state, 4);
  lua_rawget(state, 3);
  return 2;
}

int ordered_pairs(lua_State* state) {
  luaL_checktype(state, 1, LUA_TTABLE);
  if (luaL_getmetafield(state, 1, "__pairs") != LUA_TNIL) {
    lua_pushvalue(state, 1);
    lua_call(state, 1, 3);
    return 3;
  }
  push_contents(state, 1);
  push_ordered_keys(state, -1);
  lua_pushinteger(state, 0);
  lua_pushcclosure(state, next_listed, 3);
  return 1;
}

}  // namespace worldhold::rules
