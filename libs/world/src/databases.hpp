#pragma once

#include "catalog.hpp"
#include "environment.hpp"
#include "folder.hpp"
#include "local_shelf.hpp"
#include "shared_shelf.hpp"
#include "worldhold/history/history.hpp"
#include "worldhold/journal/journal.hpp"
#include "worldhold/players/shards.hpp"
#include "worldhold/store/store.hpp"

namespace worldhold::world {

/// On PostgreSQL the three are the same.
struct Connections {
  /// An empty URL stands for the folder's SQLite files.
  [[nodiscard]] static Result<Connections> to(const Folder& folder, const std::string& url,
                                              const std::string& mark = {});

  std::shared_ptr<sql::Database> home, journal, history;
};

/// A world's durable parts, open, and known to belong together.
struct Databases {
  /// Refuses a projection that the journal can no longer bring up to date, or that is ahead of it.
  [[nodiscard]] static Result<Databases> open(const Folder& folder, const TerrainSettings& terrain,
                                              const std::string& url, bool background);

  /// Joins the cluster that the database holds, and takes one of its journals.
  [[nodiscard]] static Result<Databases> join(const Folder& folder, const Settings& settings,
                                              const cluster::Profile& profile);

  Shelf& shelf() const { return local ? static_cast<Shelf&>(*local) : *shared; }

  std::string world_id;
  Connections connections;
  Catalog catalog;
  std::unique_ptr<LocalShelf> local;  // Null in a cluster.
  std::unique_ptr<players::Shards> shards;
  std::unique_ptr<Journal> journal;
  JournalPosition players_position = 0;
  std::optional<history::History> history;
  // In a cluster.
  std::unique_ptr<SharedShelf> shared;
  std::optional<cluster::Registry> registry;
  cluster::Member member;
};

}  // namespace worldhold::world
