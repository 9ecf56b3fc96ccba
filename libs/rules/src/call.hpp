#pragma once

#include <optional>
#include "api.hpp"

namespace worldhold::rules {

// These give Lua one value each.
inline void push(lua_State* state, bool value) { lua_pushboolean(state, value); }
inline void push(lua_State* state, double value) { lua_pushnumber(state, value); }
inline void push(lua_State* state, std::int64_t value) { lua_pushinteger(state, value); }
inline void push(lua_State* state, std::string_view value) { push_text(state, value); }
inline void push(lua_State* state, const char* value) { lua_pushstring(state, value); }
/// Nobody is nil.
inline void push(lua_State* state, Handle value) {
  value == Handle{} ? lua_pushnil(state) : lua_pushinteger(state, value_of(value));
}
void push(lua_State* state, Vector value);
void push(lua_State* state, Position value);
void push(lua_State* state, VoxelPos value);
void push(lua_State* state, const Hit& value);
void push(lua_State* state, const Item& value);

template <class T>
void push(lua_State* state, const std::optional<T>& value) {
  value ? push(state, *value) : lua_pushnil(state);
}

template <class T>
void push(lua_State* state, const std::vector<T>& list) {
  lua_createtable(state, static_cast<int>(list.size()), 0);
  lua_Integer place = 0;
  for (const T& each : list) {
    push(state, each);
    lua_rawseti(state, -2, ++place);
  }
}

/// In the table on top.
template <class T>
void put_field(lua_State* state, const char* name, const T& value) {
  push(state, value);
  lua_setfield(state, -2, name);
}

class Call;

/// An argument, or a field of one. Reading it as what it is not raises an error that says what was expected.
class Value {
 public:
  Value(Call& call, int index, int argument, const char* field = nullptr)
      : call_(call), index_(index), argument_(argument), field_(field) {}

  int index() const { return index_; }
  bool given() const;
  bool boolean() const;
  /// Finite.
  double number() const;
  std::int64_t integer(std::int64_t least = INT64_MIN, std::int64_t most = INT64_MAX) const;
  /// Lasts until the call's end.
  std::string_view text() const;
  std::string string() const { return std::string(text()); }
  /// Its place among the names.
  std::size_t choice(std::span<const std::string_view> names) const;
  std::size_t choice(std::initializer_list<std::string_view> names) const {
    return choice(std::span(names.begin(), names.size()));
  }
  Vector vector() const;
  Position position() const;
  VoxelPos voxel() const;
  /// One axis of a voxel.
  std::int32_t coordinate() const;
  Handle entity() const;
  Handle player() const;
  MaterialId material() const;
  TypeId entity_type() const;
  std::string json() const;

  // Of a table. Each leaves what it has fetched on Lua's stack.
  Value operator[](const char* field) const;
  template <class Visit>
  void for_each(Visit&& visit) const {
    for (lua_Integer place = 1, count = length(); place <= count; ++place) {
      const int top = fetch(place);
      visit(Value(call_, top, argument_, field_));
      drop_from(top);
    }
  }
  /// In the order of the keys, which have to be strings.
  void for_each_pair(const std::function<void(const std::string& key, Value)>& visit) const;
  /// So that a misspelt option is no silent default.
  void allow_only(std::initializer_list<std::string_view> fields) const;

  bool boolean_or(bool fallback) const { return given() ? boolean() : fallback; }
  double number_or(double fallback) const { return given() ? number() : fallback; }
  std::string string_or(const char* fallback) const { return given() ? string() : fallback; }

  [[noreturn]] void reject(std::string_view expected) const;

 private:
  lua_State* state() const;
  void expect_table() const;
  std::int32_t rounded_coordinate() const;
  lua_Integer length() const;
  int fetch(lua_Integer place) const;
  void drop_from(int index) const;

  Call& call_;
  int index_, argument_;
  const char* field_;
};

/// One call of an API function.
class Call {
 public:
  Call(lua_State* lua, const Function& called)
      : state(lua), vm(Vm::of(lua)), function(called), arguments_(lua_gettop(lua)) {}

  /// From 1.
  Value operator[](int argument) { return {*this, argument <= arguments_ ? argument : absent(), argument}; }
  int argument_count() const { return arguments_; }
  Scene& scene() const { return *vm.scene; }
  template <class T>
  void give(const T& value) {
    push(state, value);
    ++results;
  }
  /// Gives an empty table, for put_field.
  void give_table() {
    lua_newtable(state);
    ++results;
  }
  void give_json(std::string_view json);
  /// Raises an error with the function's name in front.
  [[noreturn]] void raise(const std::string& message) const { vm.raise(std::string(function.name) + ": " + message); }

  lua_State* const state;
  Vm& vm;
  const Function& function;
  int results = 0;

 private:
  int absent();

  int arguments_;
};

inline std::int32_t Value::coordinate() const {
  int is_whole = 0;
  const lua_Integer whole = lua_tointegerx(call_.state, index_, &is_whole);
  return is_whole != 0 && whole >= -world_limit && whole < world_limit ? static_cast<std::int32_t>(whole)
                                                                       : rounded_coordinate();
}

}  // namespace worldhold::rules
