#pragma once

#include <lua.h>
#include <string>

namespace worldhold::rules {

/// Of booleans, finite numbers, UTF-8 text, lists, and tables with text for keys. Nil gives no text at all.
/// Anything else raises a Lua error.
std::string json_of(lua_State* state, int index);
/// No text gives nil. False, with nothing pushed, if it is no JSON.
bool push_json(lua_State* state, std::string_view json);

}  // namespace worldhold::rules
