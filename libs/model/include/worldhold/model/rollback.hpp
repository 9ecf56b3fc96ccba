#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "worldhold/model/ledger.hpp"

namespace worldhold {

struct Repayment {
  HolderId from{}, to{};
  Item item;
};

/// Takes back what was done to a run of voxels. Only a run of one has items or a remnant.
struct Reversal {
  ChunkPos chunk;
  VoxelIndex index = 0;
  std::uint16_t more = 0;
  /// A voxel that no longer holds `found` is spared, and nothing is minted for it. With as_generated, only items move.
  MaterialId found = as_generated, wanted = as_generated;
  std::vector<Repayment> items;
  std::optional<Remnant> remnant;
};

inline constexpr std::size_t reversal_items_max = 256;

/// A part of a rollback, which is one transaction.
struct RollbackStep {
  std::uint64_t rollback = 0;
  std::vector<Reversal> reversals;
};

struct RollbackTally {
  std::uint64_t restored = 0, spared = 0;  // Voxels.

  /// Items that were not there or had no room.
  std::vector<Reversal> unpaid;
};

}  // namespace worldhold
