#include "json_values.hpp"
#include <cmath>
#include <nlohmann/json.hpp>
#include "freezer.hpp"
#include "vm.hpp"

namespace worldhold::rules {
namespace {

using Json = nlohmann::json;
constexpr int nesting_max = 32;

Json json_at(lua_State* state, int index, int depth) {
  Vm& vm = Vm::of(state);
  vm.charge(20 + (lua_type(state, index) == LUA_TSTRING ? lua_rawlen(state, index) / 4 : 0));
  if (lua_isboolean(state, index)) return lua_toboolean(state, index) != 0;
  if (lua_isinteger(state, index) != 0) return lua_tointeger(state, index);
  if (lua_type(state, index) == LUA_TNUMBER && std::isfinite(lua_tonumber(state, index)))
    return lua_tonumber(state, index);
  if (lua_type(state, index) == LUA_TSTRING) return text_at(state, index);
  if (!lua_istable(state, index)) vm.raise("expected data: booleans, finite numbers, strings and tables of those");
  if (depth == nesting_max) vm.raise("expected data that is at most 32 tables deep, and does not hold itself");

  luaL_checkstack(state, 4, nullptr);
  push_contents(state, index);
  const int table = lua_gettop(state);
  const auto length = static_cast<lua_Integer>(lua_rawlen(state, table));
  vm.charge(static_cast<std::uint64_t>(length));
  Json json = length > 0 ? Json::array() : Json::object();
  for (lua_pushnil(state); lua_next(state, table) != 0; lua_pop(state, 1)) {
    const lua_Integer place = lua_isinteger(state, -2) != 0 ? lua_tointeger(state, -2) : 0;
    if (length > 0 ? place < 1 || place > length : lua_type(state, -2) != LUA_TSTRING)
      vm.raise("expected a list, or a table whose keys are all strings");
    vm.charge(length > 0 ? 0 : lua_rawlen(state, -2) / 4);
    (length > 0 ? json[static_cast<std::size_t>(place - 1)] : json[std::string(text_at(state, -2))]) =
        json_at(state, table + 2, depth + 1);
  }
  lua_pop(state, 1);
  return json;
}

void push_value(lua_State* state, const Json& json, int depth) {
  if (depth > nesting_max) Vm::of(state).raise("expected JSON that is at most 32 levels deep");
  luaL_checkstack(state, 4, nullptr);
  if (json.is_boolean()) return lua_pushboolean(state, json.get<bool>());
  if (json.is_string()) return push_text(state, json.get_ref<const std::string&>());
  if (json.is_number_float() || (json.is_number_unsigned() && json.get<std::uint64_t>() > INT64_MAX))
    return lua_pushnumber(state, json.get<double>());
  if (json.is_number()) return lua_pushinteger(state, json.get<lua_Integer>());
  if (json.is_null()) return lua_pushnil(state);
  lua_newtable(state);
  lua_Integer place = 0;
  for (auto each = json.begin(); each != json.end(); ++each) {
    json.is_array() ? lua_pushinteger(state, ++place) : push_text(state, each.key());
    push_value(state, *each, depth + 1);
    lua_rawset(state, -3);
  }
}

}  // namespace

std::string json_of(lua_State* state, int index) try {
  return lua_isnoneornil(state, index) ? "" : json_at(state, lua_absindex(state, index), 0).dump();
} catch (const Json::type_error&) {
  Vm::of(state).raise("expected strings in UTF-8");
}

bool push_json(lua_State* state, std::string_view json) {
  Vm::of(state).charge(2 * json.size());
  const Json parsed = json.empty() ? Json() : Json::parse(json, nullptr, false);
  if (!parsed.is_discarded()) push_value(state, parsed, 0);
  return !parsed.is_discarded();
}

}  // namespace worldhold::rules
