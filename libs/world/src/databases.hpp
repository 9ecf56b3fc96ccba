#pragma once

#include "catalog.hpp"
#include "environment.hpp"
#include "folder.hpp"
#include "worldhold/journal/journal.hpp"
#include "worldhold/players/shards.hpp"
#include "worldhold/store/store.hpp"

namespace worldhold::world {

/// On PostgreSQL the two are the same.
struct Connections {
  /// An empty URL stands for the folder's SQLite files.
  [[nodiscard]] static Result<Connections> to(const Folder& folder, const std::string& url);

  std::shared_ptr<sql::Database> home, journal;
};

/// A world's durable parts, open, and known to belong together.
struct Databases {
  /// Refuses a projection that the journal can no longer bring up to date, or that is ahead of it.
  [[nodiscard]] static Result<Databases> open(const Folder& folder, const TerrainSettings& terrain,
                                              const std::string& url, bool background);

  std::string world_id;
  Connections connections;
  Catalog catalog;
  store::Store store;
  std::unique_ptr<players::Shards> shards;
  std::unique_ptr<Journal> journal;
  JournalPosition players_position = 0;
};

}  // namespace worldhold::world
