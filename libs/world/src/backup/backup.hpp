#pragma once

#include "../routes.hpp"
#include "worldhold/world/backups.hpp"

namespace worldhold::world {

struct TakenBackup {
  ListedBackup listed;
  /// Unless empty, why it could not build on the backup before.
  std::string problem;
};

/// Adds a backup to the folder, which it makes if need be. The backup counts only once it has been read back.
Result<TakenBackup> take_backup(const Services& world, const std::filesystem::path& folder);

/// Takes one if the settings say that it is due, and then deletes those that are past their days. Returns the time of
/// the newest.
Result<std::int64_t> follow_backup_schedule(const Services& world);

}  // namespace worldhold::world
