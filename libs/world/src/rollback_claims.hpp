#pragma once

#include "worldhold/history/undo.hpp"

namespace worldhold::world {

/// One reversal for each box whose claim goes back to what it was before its latest chosen changes, unless their voxel
/// is spared. What an earlier rollback has undone counts as never done. Claims that end come first, since they may be
/// in the way of the others.
std::vector<Reversal> claims_to_restore(std::vector<history::ClaimChange> changes);

}  // namespace worldhold::world
