#pragma once

#include <filesystem>
#include <functional>

#include "worldhold/voxel/coords.hpp"
#include "worldhold/world/admin.hpp"

namespace worldhold::app {

std::uint64_t random_seed();

/// A line on standard error.
void print_note(std::string_view line);

/// Makes a world of hills, and says so on standard error, unless the folder holds a world.
[[nodiscard]] Result<void> create_if_missing(const std::filesystem::path& folder, std::optional<VoxelPos> spawn = {},
                                             std::uint64_t seed = random_seed(),
                                             const std::function<void(std::string_view)>& say = print_note);

/// Runs `use` with a link to the world's admin API: over HTTP while its server runs, and otherwise in this process,
/// after waiting for any other command. It never creates a world.
[[nodiscard]] Result<void> with_world(const std::filesystem::path& folder,
                                      const std::function<Result<void>(AdminLink&)>& use);

/// For a command that is one request: the body of its response.
[[nodiscard]] Result<std::string> call_world(const std::filesystem::path& folder, const AdminRequest& request);
[[nodiscard]] Result<void> tell_world(const std::filesystem::path& folder, const AdminRequest& request);

/// Runs `use`, which opens the world itself, again and again for as long as it reports Errc::conflict. Refuses while
/// the world's server runs.
[[nodiscard]] Result<void> with_stopped_world(const std::filesystem::path& folder,
                                              const std::function<Result<void>()>& use);

}  // namespace worldhold::app
