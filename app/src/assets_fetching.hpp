#pragma once

#include "command.hpp"

// The `assets` commands that read through the fetcher.
namespace worldhold::app {

void add_assets_fetch(Command& assets);
void add_assets_ls(Command& assets);
void add_assets_verify(Command& assets);

/// Such as "1.5 MB".
std::string size_text(std::uint64_t bytes);

}  // namespace worldhold::app
