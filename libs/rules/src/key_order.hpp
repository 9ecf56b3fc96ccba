#pragma once

#include <lua.h>

namespace worldhold::rules {

// Lua's own order of keys hangs on addresses. Here it is: booleans, numbers, and strings by their bytes.

/// Pushes a list of the table's keys, in that order, and returns their number.
lua_Integer push_ordered_keys(lua_State* state, int table);
int ordered_next(lua_State* state);
int ordered_pairs(lua_State* state);

}  // namespace worldhold::rules
