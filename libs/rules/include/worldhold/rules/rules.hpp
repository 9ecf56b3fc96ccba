#pragma once

#include <filesystem>
#include <map>
#include "worldhold/sim/game.hpp"

namespace worldhold::rules {

/// Texts by their paths in a game's folder, such as "main.lua".
using Files = std::map<std::string, std::string>;

/// The .lua files in a folder and below it, without hidden ones.
[[nodiscard]] Result<Files> read_files(const std::filesystem::path& folder);
/// These two give what load_game() takes. They leave out tests/ and the editor's stubs.
Buffer pack_source(const Files& files);
[[nodiscard]] Result<Buffer> read_source(const std::filesystem::path& folder);
/// Runs main.lua. An error names the file and the line.
[[nodiscard]] Result<std::unique_ptr<Game>> load_game(Bytes source);

// Both are made from the table that binds the functions.
inline constexpr std::string_view stubs_file = "worldhold.d.lua";
/// For the Lua language server.
std::string editor_stubs();
/// In Markdown.
std::string api_reference();

}  // namespace worldhold::rules
