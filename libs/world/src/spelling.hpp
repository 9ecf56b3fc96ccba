#pragma once

#include <span>
#include <string>
#include <string_view>

namespace worldhold::world {

/// Changes ASCII letters only.
std::string lower_case(std::string_view text);
/// The one of `known`, which is not empty, that takes the fewest changes of a letter to reach.
std::string_view nearest_name(std::string_view typed, std::span<const std::string_view> known);

}  // namespace worldhold::world
