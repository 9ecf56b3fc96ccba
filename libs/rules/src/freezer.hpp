#pragma once

#include <lua.h>
#include <string>
#include <vector>

namespace worldhold::rules {

/// Keeps all that a game has made while loading as it was, since a handler that is undone could not take a change back.
class Freezer {
 public:
  /// Freezes what the globals, the modules and the values of the table at `roots` lead to. A table's contents move into
  /// a hidden one, so that each write meets __newindex.
  void freeze(lua_State* state, int roots);
  /// Locals of a file cannot be trapped, so this puts back any that were changed, and names one.
  const char* restore_locals();

 private:
  void watch(lua_State* state, int function, int upvalue);

  lua_State* vault_ = nullptr;  // Its stack holds a function and a value for each local.
  std::vector<int> upvalues_;
};

/// Pushes the table that really holds the keys of the one at `index`.
void push_contents(lua_State* state, int index);
/// Whether it has a __len that a game has written.
bool has_own_length(lua_State* state, int index);

}  // namespace worldhold::rules
