#pragma once

#include "folder.hpp"

namespace worldhold::world {

/// If the settings name a PostgreSQL database and the journal and the players are still in the folder, moves them
/// there. The caller has locked the world. Whatever step fails or is killed, the next call starts over.
[[nodiscard]] Result<void> follow_database_setting(const Folder& folder, const Settings& settings,
                                                   const OpenOptions& options);

}  // namespace worldhold::world
