#include <algorithm>

#include "reversals.hpp"

namespace worldhold::sim {
namespace {

class Reverser {
 public:
  Reverser(Transaction& transaction, RollbackTally& tally) : transaction_(transaction), tally_(tally) {}

  void reverse(const Reversal& run) {
    const VoxelPos pos = voxel_at(run.chunk, run.index);
    transaction_.site = {pos, run.wanted == materials::air ? Deed::dig : Deed::place};
    Reversal unpaid{run.chunk, run.index};
    const auto repay_those = [&](const auto& is_due) {
      for (const Repayment& repayment : run.items) {
        if (is_due(repayment)) repay(repayment, pos, unpaid);
      }
    };
    repay_those([](const Repayment& each) { return is_container(each.from); });
    // A refund comes before the loot is taken, since it may be the same goods.
    if (restore_voxels(run)) {
      repay_those([](const Repayment& each) { return each.from == outside; });
      if (run.remnant) transaction_.restore(*run.remnant);
    }
    repay_those([](const Repayment& each) { return each.from != outside && !is_container(each.from); });
    if (!unpaid.items.empty()) tally_.unpaid.push_back(std::move(unpaid));
  }

 private:
  bool is_chest(std::optional<MaterialId> material) const {
    return material && transaction_.objects().context.is_chest(*material);
  }

  /// False if any was spared.
  bool restore_voxels(const Reversal& run) {
    if (run.found == as_generated) return true;
    std::uint32_t reversed = 0;
    if (run.found == run.wanted || !is_chest(run.found)) {
      reversed = transaction_.reverse(run);
    } else {
      for (std::uint32_t index = run.index; index <= run.index + run.more; ++index) {
        const Reversal one{run.chunk, static_cast<VoxelIndex>(index), 0, run.found, run.wanted};
        const Holder* contents = transaction_.holder(container_at(voxel_at(one.chunk, one.index)));
        if (contents != nullptr && contents->items.empty()) reversed += transaction_.reverse(one);
      }
    }
    if (run.found != run.wanted) tally_.restored += reversed;
    // A claim's voxel has been counted with its own reversal.
    if (!run.remnant || !run.remnant->claim) tally_.spared += run.more + 1U - reversed;
    return reversed == run.more + 1U;
  }

  void repay(const Repayment& due, VoxelPos pos, Reversal& unpaid) {
    const auto party = [&](HolderId id) {
      Party end = id == container_at(pos) ? Party(pos) : Party();
      end.id = id;
      return end;
    };
    const Party from = party(due.from), to = party(due.to);
    Item item = due.item;
    if (const Holder* giver = due.from == outside ? nullptr : transaction_.holder(due.from))
      item.amount = std::min(item.amount, giver->count(item));
    if (const Holder* taker = due.to == outside ? nullptr : transaction_.holder(due.to))
      item.amount = std::min(item.amount, taker->room_for(item));
    if (to.place && !is_chest(transaction_.voxel(pos))) item.amount = 0;
    if (item.amount > 0) transaction_.move(from, to, item, Cause::rollback);
    item.amount = due.item.amount - item.amount;
    if (item.amount > 0) unpaid.items.push_back({due.from, due.to, std::move(item)});
  }

  Transaction& transaction_;
  RollbackTally& tally_;
};

}  // namespace

void roll_back(const RollBack& order, Transaction& transaction) {
  transaction.act_for_rollback(order.step->rollback);
  transaction.edits_land = true;
  // All that it needs is sent for at once.
  Land& land = transaction.objects().land;
  std::vector<ChunkPos> chunks;
  for (const Reversal& run : order.step->reversals) {
    if (chunks.empty() || chunks.back() != run.chunk) {
      land.borrow(chunks.emplace_back(run.chunk));
      transaction.chunk_at(origin_of(run.chunk));
    }
    for (const Repayment& repayment : run.items) {
      for (const HolderId end : {repayment.from, repayment.to}) {
        if (end != outside) transaction.holder(end);
      }
    }
  }
  if (transaction.stopped()) return;
  Reverser reverser(transaction, *order.tally = {});
  for (const Reversal& run : order.step->reversals) reverser.reverse(run);
  if (transaction.stopped()) return;
  for (const ChunkPos chunk : chunks) land.give_back(chunk);
}

}  // namespace worldhold::sim
