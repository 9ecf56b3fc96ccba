#pragma once

#include <lua.h>

namespace worldhold::rules {

/// The part of Lua's own library that gives the same results on every run, and whose work is counted.
void open_library(lua_State* state);
/// As tostring, but without addresses.
void push_description(lua_State* state, int index);

}  // namespace worldhold::rules
