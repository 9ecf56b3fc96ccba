#include "call.hpp"
#include <fmt/format.h>
#include <cmath>
#include "freezer.hpp"
#include "json_values.hpp"
#include "key_order.hpp"
#include "library.hpp"

namespace worldhold::rules {
namespace {

// Each bound function has these upvalues. Fetching a key from one spares Lua looking its text up.
constexpr int function_upvalue = 1, x_upvalue = 2, materials_upvalue = 5, upvalue_count = 5;
constexpr std::uint64_t call_work = 5;
/// Lua keeps one copy of a string that is no longer than this.
constexpr std::size_t interned_bytes_max = 40;

const Function& bound_function(lua_State* state) {
  return *static_cast<const Function*>(lua_touserdata(state, lua_upvalueindex(function_upvalue)));
}

int run_in_scene(lua_State* state, const Function& function) {
  Call call(state, function);
  Scene& scene = call.scene();
  const std::uint64_t before = scene.work();
  call.function.run(call);
  if (scene.stopped()) [[unlikely]] {
    if (scene.failed() && scene.reason().find(".lua:") == std::string::npos)
      scene.fail(call.vm.where() + call.function.name + ": " + scene.reason());
    call.vm.raise(scene.reason());
  }
  call.vm.charge(call_work + scene.work() - before);
  return call.results;
}

/// In a test each call is a transaction of its own.
int run_as_transaction(lua_State* state) {
  Vm& vm = Vm::of(state);
  const int arguments = lua_gettop(state);
  luaL_checkstack(state, arguments + upvalue_count + 1, nullptr);
  int status = LUA_OK;
  const auto done = run_for_test(vm, [&](Scene& scene) {
    lua_settop(state, arguments);
    for (int upvalue = 1; upvalue <= upvalue_count; ++upvalue) lua_pushvalue(state, lua_upvalueindex(upvalue));
    const lua_CFunction inside = [](lua_State* inner) { return run_in_scene(inner, bound_function(inner)); };
    lua_pushcclosure(state, inside, upvalue_count);
    for (int argument = 1; argument <= arguments; ++argument) lua_pushvalue(state, argument);
    vm.scene = &scene;
    status = lua_pcall(state, arguments, LUA_MULTRET, 0);
    vm.scene = nullptr;
    if (status != LUA_OK) scene.refuse({});
  });
  if (status != LUA_OK) return lua_error(state);
  if (!done) vm.raise(done.error().message);
  return lua_gettop(state) - arguments;
}

int dispatch(lua_State* state) {
  const Function& function = bound_function(state);
  Vm& vm = Vm::of(state);
  if (function.when == Function::When::handling && vm.scene != nullptr) return run_in_scene(state, function);
  if (function.when == Function::When::handling && vm.tests != nullptr && !vm.loading) return run_as_transaction(state);
  Call call(state, function);
  if (function.when == Function::When::handling)
    call.raise("it works only in a handler; for the first moment, use on(\"start\", ...)");
  if (function.when == Function::When::loading && (!vm.loading || vm.blueprint == nullptr))
    call.raise("it works only while the game is loading");
  function.run(call);
  return call.results;
}

std::string_view parameter_name(std::string_view parameters, int argument) {
  for (; argument > 1 && parameters.find(", ") != std::string_view::npos; --argument)
    parameters.remove_prefix(parameters.find(", ") + 2);
  return parameters.substr(0, parameters.find_first_of("?:"));
}

template <class Number>
void push_triple(lua_State* state, Number x, Number y, Number z) {
  lua_createtable(state, 0, 3);
  put_field(state, "x", x);
  put_field(state, "y", y);
  put_field(state, "z", z);
}

}  // namespace

void bind(lua_State* state, std::span<const Function> functions) {
  for (const Function& function : functions) {
    const std::string name = function.name;
    const std::size_t dot = name.find('.');
    lua_pushglobaltable(state);
    if (dot != std::string::npos) luaL_getsubtable(state, -1, name.substr(0, dot).c_str());
    lua_pushlightuserdata(state, const_cast<Function*>(&function));
    for (const char* axis : {"x", "y", "z"}) lua_pushstring(state, axis);
    luaL_getsubtable(state, LUA_REGISTRYINDEX, "materials");
    lua_pushcclosure(state, dispatch, upvalue_count);
    lua_setfield(state, -2, name.substr(dot + 1).c_str());
    lua_settop(state, 0);
  }
}

void push(lua_State* state, Vector value) { push_triple(state, value.x, value.y, value.z); }
void push(lua_State* state, VoxelPos value) { push_triple<std::int64_t>(state, value.x, value.y, value.z); }

void push(lua_State* state, Position value) {
  const auto metres = [](std::int64_t units) { return static_cast<double>(units) / units_per_metre; };
  push_triple(state, metres(value.x), metres(value.y), metres(value.z));
}

void push(lua_State* state, const Hit& value) {
  lua_newtable(state);
  put_field(state, "at", value.at);
  put_field(state, "distance", value.metres);
  if (value.entity != Handle{}) return put_field(state, "entity", value.entity);
  put_field(state, "voxel", value.voxel);
  put_field(state, "beside", value.voxel + value.normal);
}

void push(lua_State* state, const Item& value) {
  lua_newtable(state);
  put_field(state, "kind", std::string_view(value.kind));
  put_field(state, "amount", value.amount);
  if (value.id == ItemId{}) return;
  put_field(state, "id", static_cast<std::int64_t>(value.id));
  put_field(state, "data", std::string_view(value.data));
}

int Call::absent() {
  luaL_checkstack(state, 8, nullptr);
  lua_pushnil(state);
  return lua_gettop(state);
}

void Call::give_json(std::string_view json) {
  if (!push_json(state, json)) push_text(state, json);
  ++results;
}

lua_State* Value::state() const { return call_.state; }

void Value::reject(std::string_view expected) const {
  const int type = lua_type(state(), index_);
  push_description(state(), index_);
  const std::string_view shown = text_at(state(), -1).substr(0, 64);
  call_.raise(fmt::format("expected {} for `{}{}{}`, not {}", expected,
                          parameter_name(call_.function.parameters, argument_), field_ != nullptr ? "." : "",
                          field_ != nullptr ? field_ : "",
                          type == LUA_TSTRING  ? fmt::format("\"{}\"", shown)
                          : type == LUA_TTABLE ? "this table"
                                               : std::string(shown)));
}

bool Value::given() const { return !lua_isnil(state(), index_); }

bool Value::boolean() const {
  if (!lua_isboolean(state(), index_)) reject("true or false");
  return lua_toboolean(state(), index_) != 0;
}

double Value::number() const {
  if (lua_type(state(), index_) != LUA_TNUMBER || !std::isfinite(lua_tonumber(state(), index_)))
    reject("a finite number");
  return lua_tonumber(state(), index_);
}

std::int64_t Value::integer(std::int64_t least, std::int64_t most) const {
  int is_whole = 0;
  const std::int64_t value = lua_type(state(), index_) == LUA_TNUMBER ? lua_tointegerx(state(), index_, &is_whole) : 0;
  if (is_whole == 0 || value < least || value > most)
    reject(least == INT64_MIN ? "a whole number" : fmt::format("a whole number from {} to {}", least, most));
  return value;
}

std::string_view Value::text() const {
  if (lua_type(state(), index_) != LUA_TSTRING) reject("a string");
  const std::string_view text = text_at(state(), index_);
  call_.vm.charge(text.size() / 16);
  return text;
}

std::size_t Value::choice(std::span<const std::string_view> names) const {
  const auto found =
      lua_type(state(), index_) == LUA_TSTRING ? std::find(names.begin(), names.end(), text()) : names.end();
  if (found == names.end()) reject(fmt::format("one of \"{}\"", fmt::join(names, "\", \"")));
  return static_cast<std::size_t>(found - names.begin());
}

Vector Value::vector() const {
  lua_State* lua = state();
  const auto along = [&](int axis) {
    lua_pushvalue(lua, lua_upvalueindex(x_upvalue + axis));
    return lua_gettable(lua, index_) == LUA_TNUMBER ? lua_tonumber(lua, -1) : NAN;
  };
  const Vector vector = lua_istable(lua, index_) ? Vector{along(0), along(1), along(2)} : Vector{NAN};
  if (!std::isfinite(vector.x + vector.y + vector.z)) reject("a table with finite numbers for x, y and z");
  lua_pop(lua, 3);
  return vector;
}

Position Value::position() const {
  const Vector metres = vector();
  if (std::min({metres.x, metres.y, metres.z}) < -world_limit ||
      std::max({metres.x, metres.y, metres.z}) >= world_limit)
    reject("a position inside the world");
  const auto units = [](double along) { return static_cast<std::int64_t>(std::floor(along * units_per_metre)); };
  return {units(metres.x), units(metres.y), units(metres.z)};
}

VoxelPos Value::voxel() const { return voxel_of(position()); }

std::int32_t Value::rounded_coordinate() const {
  int is_number = 0;
  const double along = lua_tonumberx(state(), index_, &is_number);
  if (is_number == 0 || !(along >= -world_limit && along < world_limit)) reject("a number inside the world");
  return static_cast<std::int32_t>(std::floor(along));
}

Handle Value::entity() const {
  if (lua_isinteger(state(), index_) == 0 || lua_tointeger(state(), index_) == 0) reject("an entity");
  return Handle{lua_tointeger(state(), index_)};
}

Handle Value::player() const {
  const Handle handle{lua_isinteger(state(), index_) != 0 ? lua_tointeger(state(), index_) : 0};
  if (!is_player(handle) || value_of(handle) >> (serial_bits + 8) != 0 || is_container(inventory_of(avatar_of(handle))))
    reject("a player");
  return handle;
}

MaterialId Value::material() const {
  lua_State* lua = state();
  // The cache below keeps the string alive, so no other can have its address.
  const void* address = lua_topointer(lua, index_);
  if (address != nullptr && address == call_.vm.last_material.first) return call_.vm.last_material.second;
  lua_pushvalue(lua, index_);
  // Ids never change within a world, but each test has a new one.
  const bool is_known =
      lua_rawget(lua, lua_upvalueindex(materials_upvalue)) == LUA_TNUMBER && call_.vm.tests == nullptr;
  const auto known = static_cast<MaterialId>(lua_tointeger(lua, -1));
  lua_pop(lua, 1);
  if (is_known && lua_rawlen(lua, index_) <= interned_bytes_max) call_.vm.last_material = {address, known};
  if (is_known) return known;
  const std::optional<MaterialId> id =
      lua_type(lua, index_) == LUA_TSTRING ? call_.scene().materials().find(text_at(lua, index_)) : std::nullopt;
  if (!id) reject("the name of one of the world's materials");
  lua_pushvalue(lua, index_);
  lua_pushinteger(lua, *id);
  lua_rawset(lua, lua_upvalueindex(materials_upvalue));
  return *id;
}

TypeId Value::entity_type() const {
  const std::vector<EntityKind>& kinds = call_.scene().kinds();
  const std::string_view name = text();
  const auto found =
      std::find_if(kinds.begin(), kinds.end(), [&](const EntityKind& kind) { return kind.type.name == name; });
  if (found == kinds.end()) reject("the name of an entity type");
  return static_cast<TypeId>(found - kinds.begin());
}

std::string Value::json() const { return json_of(state(), index_); }

void Value::expect_table() const {
  if (!lua_istable(state(), index_)) reject("a table");
  luaL_checkstack(state(), 12, nullptr);
}

Value Value::operator[](const char* field) const {
  if (given()) expect_table();
  given() ? static_cast<void>(lua_getfield(state(), index_, field)) : lua_pushnil(state());
  return {call_, lua_gettop(state()), argument_, field};
}

lua_Integer Value::length() const {
  if (!given()) return 0;
  expect_table();
  return luaL_len(state(), index_);
}

int Value::fetch(lua_Integer place) const {
  call_.vm.charge(2);
  lua_geti(state(), index_, place);
  return lua_gettop(state());
}

void Value::drop_from(int index) const { lua_settop(state(), index - 1); }

void Value::for_each_pair(const std::function<void(const std::string&, Value)>& visit) const {
  if (!given()) return;
  expect_table();
  push_contents(state(), index_);
  const int contents = lua_gettop(state());
  for (lua_Integer place = 1, count = push_ordered_keys(state(), contents); place <= count;
       ++place, lua_settop(state(), contents + 1)) {
    if (lua_rawgeti(state(), contents + 1, place) != LUA_TSTRING) reject("a table with names for keys");
    const std::string key(text_at(state(), -1));
    lua_rawget(state(), contents);
    visit(key, Value(call_, contents + 2, argument_, key.c_str()));
  }
  drop_from(contents);
}

void Value::allow_only(std::initializer_list<std::string_view> fields) const {
  for_each_pair([&](const std::string& key, Value) {
    if (std::find(fields.begin(), fields.end(), key) == fields.end())
      call_.raise(fmt::format("expected only {}, not `{}`", fmt::join(fields, ", "), key));
  });
}

}  // namespace worldhold::rules
