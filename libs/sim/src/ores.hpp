#pragma once

#include <vector>
#include "worldhold/sim/game.hpp"

namespace worldhold::sim {

inline constexpr std::size_t secret_bytes = 16;

/// The layer that no client can generate, since it hangs on the world's secret.
class Ores {
 public:
  /// The table has every name.
  void define(const std::vector<Ore>& ores, const MaterialTable& table, std::string_view secret);
  bool any() const { return !veins_.empty(); }

  struct Vein {
    MaterialId material, within;
    std::int32_t below;
    double share;
  };
  /// The vein that runs through this place, if the voxel there is of its `within`.
  const Vein* at(VoxelPos pos) const;

 private:
  std::vector<Vein> veins_;
  std::string secret_;
};

}  // namespace worldhold::sim
