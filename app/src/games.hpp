#pragma once

#include "worldhold/rules/rules.hpp"

namespace worldhold::app {

/// A sample game by its name, or else the game in that folder, or in that world's. It has been seen to load.
[[nodiscard]] Result<rules::Files> find_game(const std::string& name);
/// With the stubs for an editor.
[[nodiscard]] Result<void> write_game(rules::Files files, const std::filesystem::path& folder);

}  // namespace worldhold::app
