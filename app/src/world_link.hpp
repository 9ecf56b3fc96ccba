#pragma once

#include <filesystem>
#include <functional>

#include "worldhold/world/admin.hpp"

namespace worldhold::app {

/// Makes a world of hills with a random seed, and says so on standard error, unless the folder holds a world.
[[nodiscard]] Result<void> create_if_missing(const std::filesystem::path& folder);

/// Runs `use` with a link to the world's admin API: over HTTP while its server runs, and otherwise in this process,
/// after waiting for any other command. It never creates a world.
[[nodiscard]] Result<void> with_world(const std::filesystem::path& folder,
                                      const std::function<Result<void>(AdminLink&)>& use);

}  // namespace worldhold::app
