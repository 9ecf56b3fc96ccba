#include "rollback_claims.hpp"

#include <algorithm>

#include "worldhold/base/fields.hpp"
#include "worldhold/sim/scene.hpp"

namespace worldhold::world {
namespace {

using history::ClaimChange;

/// One box's changes, oldest first.
std::optional<Reversal> walk_claim_back(std::span<const ClaimChange> changes) {
  std::optional<Reversal> due;
  const ClaimChange* undoing = nullptr;
  for (auto change = changes.rbegin(); change != changes.rend(); ++change) {
    if (undoing != nullptr) {
      if (claim_holder_in(change->remnant.value) == undoing->remnant.successor) undoing = nullptr;
    } else if (change->chosen) {
      Remnant remnant = change->remnant;
      if (due) remnant.successor = due->remnant.value().successor;
      due = Reversal{
          chunk_of(change->place), index_in_chunk(change->place), 0, change->wanted, change->wanted, {}, remnant};
    } else if (change->by_rollback) {
      undoing = &*change;
    } else if (due) {
      break;
    }
  }
  return due;
}

}  // namespace

std::vector<Reversal> claims_to_restore(std::vector<ClaimChange> changes) {
  std::ranges::stable_sort(changes, {}, &ClaimChange::time_ms);
  std::map<Buffer, std::vector<ClaimChange>> by_box;
  for (ClaimChange& change : changes) by_box[to_bytes(change.remnant.claim)].push_back(std::move(change));
  std::vector<Reversal> reversals;
  for (const auto& [box, of_box] : by_box) {
    if (auto due = walk_claim_back(of_box)) reversals.push_back(std::move(*due));
  }
  std::stable_partition(reversals.begin(), reversals.end(),
                        [](const Reversal& each) { return each.remnant.value().value.empty(); });
  return reversals;
}

}  // namespace worldhold::world
