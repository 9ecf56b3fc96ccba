#pragma once

#include "worldhold/sql/database.hpp"
#include "worldhold/terrain/generator.hpp"

namespace worldhold::world {

/// What the home database knows of the world itself: whose it is, its terrain, and its materials. Any thread.
class Catalog {
 public:
  explicit Catalog(std::shared_ptr<sql::Database> home) : home_(std::move(home)) {}

  [[nodiscard]] Result<void> create(const std::string& world_id, const TerrainSettings& terrain);
  /// Refuses another world's database, and another terrain than the one under the world's edits, if it has any.
  [[nodiscard]] Result<void> open(const std::string& world_id, const TerrainSettings& terrain, bool edited);

  [[nodiscard]] Result<MaterialTable> materials();
  /// Gives them the ids from `first` on. Harmless to repeat.
  [[nodiscard]] Result<void> add_materials(MaterialId first, std::span<const Material> materials);
  [[nodiscard]] Result<void> restyle(std::span<const std::pair<MaterialId, MaterialTraits>> changes);

 private:
  std::shared_ptr<sql::Database> home_;
};

}  // namespace worldhold::world
