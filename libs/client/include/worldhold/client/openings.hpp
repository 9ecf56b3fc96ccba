#pragma once

#include <array>
#include <functional>
#include <optional>

#include "worldhold/base/hash_map.hpp"
#include "worldhold/voxel/chunk.hpp"

namespace worldhold::client {

/// Finds the chunks that can be seen into, from the player or from the sky, through whatever is not opaque. The rest
/// are sealed, and are not worth fetching until the player is near or someone opens them.
class Openings {
 public:
  static constexpr std::int64_t near_m = 96;

  /// For each of a chunk's side_steps, a bit for each side that can be reached from it. The last is from anywhere in
  /// it.
  using Ways = std::array<std::uint8_t, 7>;
  static Ways ways_through(const DenseChunk& voxels, const MaterialTable& table);

  struct Land {
    /// Nothing for a chunk that is not known yet. `work` counts those that had to be looked through.
    std::function<std::optional<Ways>(ChunkPos, int& work)> ways;
    std::function<bool(ChunkPos)> is_above_ground;
  };

  void changed(ChunkPos pos);
  /// Goes on from what it has found before, with a bounded amount of new work.
  void explore(const Land& land, VoxelPos centre, std::int32_t range_m);

  bool is_reached(ChunkPos pos) const { return is_near(pos) || entered_.contains(pos); }
  /// False while chunks that are still to come may lead to it.
  bool is_sealed(ChunkPos pos) const { return settled_ && !is_reached(pos); }

 private:
  bool is_near(ChunkPos pos) const { return distance_squared(voxels_of(pos), centre_) <= near_m * near_m; }

  VoxelPos centre_;
  std::int32_t range_m_ = 0;
  bool outdated_ = true, settled_ = false;
  HashMap<ChunkPos, Ways> ways_;
  HashMap<ChunkPos, std::uint8_t> entered_;  // By which sides.
};

}  // namespace worldhold::client
