#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include "worldhold/base/text.hpp"

namespace worldhold::world {

inline std::string_view without_blanks(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

/// The one of `known`, which is not empty, that takes the fewest changes of a letter to reach.
std::string_view nearest_name(std::string_view typed, std::span<const std::string_view> known);

/// The value whose number is the place of that name.
template <class Enum>
std::optional<Enum> named(std::span<const std::string_view> names, std::string_view name) {
  const auto found = std::find(names.begin(), names.end(), lower_case(name));
  return found == names.end() ? std::nullopt : std::optional(static_cast<Enum>(found - names.begin()));
}

}  // namespace worldhold::world
