#pragma once

#include "blueprint.hpp"
#include "vm.hpp"

namespace worldhold::rules {

/// As in "/craft <recipe> [count]".
std::string usage_of(std::string_view name, const Verb& verb, bool typed);
/// Pushes one value for each parameter, or gives the sentence that the player is refused with.
[[nodiscard]] Result<void> push_arguments(lua_State* state, Scene& scene, const Verb& verb,
                                          const happening::Acted& acted);

}  // namespace worldhold::rules
