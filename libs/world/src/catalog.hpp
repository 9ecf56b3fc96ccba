#pragma once

#include <map>
#include "worldhold/model/record.hpp"
#include "worldhold/sql/database.hpp"
#include "worldhold/terrain/generator.hpp"

namespace worldhold::world {

/// In the order of their keys, a bounded page at a time. `table` is a lone server's entries, or shared_entries.
[[nodiscard]] Result<void> scan_entries(sql::Connection& db, std::string_view table,
                                        const std::function<void(Entry)>& visit);

/// What the home database knows of the world itself: its terrain, its materials and its game's entries. Any thread.
class Catalog {
 public:
  explicit Catalog(std::shared_ptr<sql::Database> home) : home_(std::move(home)) {}

  /// Replaces whatever it held.
  [[nodiscard]] Result<void> create(const TerrainSettings& terrain, std::span<const Material> materials);
  /// Refuses another terrain than the one under the world's edits, if it has any.
  [[nodiscard]] Result<void> pin(const TerrainSettings& terrain, bool edited);

  [[nodiscard]] Result<MaterialTable> materials();
  static Result<MaterialTable> materials(sql::Connection& db);
  /// Gives them the ids from `first` on. Harmless to repeat.
  [[nodiscard]] Result<void> add_materials(MaterialId first, std::span<const Material> materials);
  /// For a cluster, whose servers have to agree on ids: adds the names that are new, and returns every one's id.
  [[nodiscard]] Result<std::vector<MaterialId>> define(std::span<const Material> materials, bool smooth);
  [[nodiscard]] Result<void> restyle(std::span<const std::pair<MaterialId, MaterialTraits>> changes);

  [[nodiscard]] Result<std::vector<Entry>> entries();
  /// An empty value erases. Harmless to repeat.
  [[nodiscard]] Result<void> put_entries(const std::map<std::string, std::string>& changes);
  [[nodiscard]] Result<void> replace_entries(const std::vector<Entry>& entries);

 private:
  std::shared_ptr<sql::Database> home_;
};

}  // namespace worldhold::world
