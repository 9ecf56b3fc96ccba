#include <algorithm>
#include <bit>
#include <tuple>

#include "worldhold/base/fields.hpp"
#include "worldhold/history/undo.hpp"
#include "worldhold/voxel/lanes.hpp"

namespace worldhold::history {
namespace {

/// They differ, so a bit for each sorts them.
void sort_indexes(std::vector<VoxelIndex>& indexes) {
  std::array<std::uint64_t, chunk_volume / 64> words{};
  for (const VoxelIndex index : indexes) words[index / 64] |= std::uint64_t{1} << index % 64;
  indexes.clear();
  for (std::size_t word = 0; word < words.size(); ++word) {
    for (std::uint64_t bits = words[word]; bits != 0; bits &= bits - 1)
      indexes.push_back(static_cast<VoxelIndex>(word * 64 + std::countr_zero(bits)));
  }
}

}  // namespace

void UndoPlanner::step(const Event& event, bool admitted, VoxelIndex index, MaterialId before, MaterialId after) {
  using Mode = Voxel::Mode;
  Voxel& voxel = voxels_[index];
  if (voxel.mode == Mode::unseen) {
    voxel = {.mode = Mode::open, .found = after, .wanted = after};
    seen_.push_back(index);
  }
  const bool chosen = admitted && (!filter_.box || filter_.box->contains(voxel_at(event.chunk, index)));
  if (voxel.mode == Mode::undone_already) {
    if (before != voxel.undone_to) return;
    voxel.mode = Mode::open;
    if (chosen) voxel.undone_from_ms = event.time_ms;
  } else if (voxel.mode == Mode::closed) {
    voxel.spared = voxel.spared || chosen;
  } else if (chosen) {
    voxel.chosen = true;
    voxel.wanted = before;
    voxel.first_ms = voxel.undone_from_ms = event.time_ms;
    if (event.kind == Event::Kind::voxels && event.cause != Cause::rollback) voxel.emptied_ms = event.time_ms;
  } else {
    voxel.mode = event.cause == Cause::rollback ? Mode::undone_already : Mode::closed;
    voxel.undone_to = after;
  }
}

Result<void> UndoPlanner::walk_back(std::span<const Event> events, Bytes overlay_now) {
  const ChunkPos chunk = events.front().chunk;
  DenseChunk& state = *state_;
  // An import keeps only what it has replaced. What it brought is found by going back from the present.
  if (std::any_of(events.begin(), events.end(), [](const Event& event) { return event.kind == Event::Kind::chunk; })) {
    const auto now = reveal_(chunk, overlay_now);
    if (!now) return fail(now.error());
    state = **now;
  }
  for (auto event = events.rbegin(); event != events.rend(); ++event) {
    const bool admitted = filter_.admits(*event);
    if (event->is_edit()) {
      for (std::uint32_t index = event->index; index <= event->index + event->more; ++index) {
        step(*event, admitted, static_cast<VoxelIndex>(index), event->before, event->after);
        state[index] = event->before;
      }
    } else if (event->kind == Event::Kind::chunk) {
      const auto before = reveal_(chunk, bytes_of(event->detail));
      if (!before) return fail(before.error());
      for (int index = 0; index < chunk_volume; ++index) {
        const MaterialId was = (**before)[index];
        if (was != state[index])
          step(*event, admitted, static_cast<VoxelIndex>(index), was, std::exchange(state[index], was));
      }
    }
  }
  return {};
}

void UndoPlanner::add_repayments(std::span<const Event> events, Due& due) const {
  /// From the lesser holder to the greater.
  struct Balance {
    Item item;
    std::int64_t chosen = 0, repaid = 0;
  };
  std::map<std::tuple<VoxelIndex, HolderId, HolderId, std::string, std::string>, Balance> balances;
  for (const Event& event : events) {
    const bool chosen = event.kind == Event::Kind::items && filter_.admits(event);
    if (!chosen && (event.kind != Event::Kind::items || event.cause != Cause::rollback)) continue;
    const auto movement = from_bytes<Movement>(bytes_of(event.detail));
    if (!movement) continue;
    const auto [low, high] = std::minmax(movement->from, movement->to);
    const std::tuple key{event.index, low, high, movement->item.kind, movement->item.data};
    if (!chosen && !balances.contains(key)) continue;
    Balance& balance = balances[key];
    balance.item = movement->item;
    (chosen ? balance.chosen : balance.repaid) +=
        movement->from == low ? movement->item.amount : -movement->item.amount;
  }
  for (auto& [key, balance] : balances) {
    const std::int64_t net = std::clamp(balance.chosen + balance.repaid, std::min<std::int64_t>(balance.chosen, 0),
                                        std::max<std::int64_t>(balance.chosen, 0));
    balance.item.amount = balance.item.data.empty() ? std::min(std::abs(net), item_amount_max) : 1;
    const HolderId low = std::get<1>(key), high = std::get<2>(key);
    if (net != 0)
      due[std::get<0>(key)].items.push_back({net > 0 ? high : low, net > 0 ? low : high, std::move(balance.item)});
  }
}

void UndoPlanner::add_remnants(std::span<const Event> events, Due& due) {
  Filter any_deed = filter_;
  any_deed.deed.reset();
  for (const Event& event : events) {
    auto remnant = event.kind == Event::Kind::remnant ? from_bytes<Remnant>(bytes_of(event.detail)) : std::nullopt;
    if (!remnant) continue;
    const Voxel& voxel = voxels_[event.index];
    // A fill with a voxel's own material drops its data too, and a rollback may bring back a remnant alone.
    const bool alone = voxel.mode == Voxel::Mode::unseen && filter_.admits(event);
    if (remnant->claim) {
      const bool by_rollback = event.cause == Cause::rollback;
      const bool with_edit = event.time_ms >= voxel.undone_from_ms && (!by_rollback || any_deed.admits(event));
      claim_changes_.push_back({voxel_at(event.chunk, event.index), alone ? as_generated : voxel.wanted, event.time_ms,
                                std::move(*remnant), by_rollback, with_edit || alone});
    } else if (alone || (voxel.chosen && event.time_ms >= voxel.first_ms && event.time_ms <= voxel.emptied_ms)) {
      // The first is what the voxel carried before the edits that are taken back.
      if (std::optional<Remnant>& kept = due[event.index].remnant; !kept) kept = std::move(remnant);
    }
  }
}

bool UndoPlanner::are_whole_replacements(std::span<const Event> events) const {
  const VoxelBox whole = voxels_of(events.front().chunk);
  return (!filter_.box || overlap_of(*filter_.box, whole) == whole) &&
         std::all_of(events.begin(), events.end(),
                     [&](const Event& event) { return event.kind == Event::Kind::chunk && filter_.admits(event); });
}

Result<void> UndoPlanner::plan_runs(const Event& first, Bytes overlay_now, std::vector<Reversal>& out) {
  const DenseChunk& found = *state_;
  const auto before = reveal_(first.chunk, overlay_now).and_then([&](const DenseChunk* now) {
    *state_ = *now;
    return reveal_(first.chunk, bytes_of(first.detail));
  });
  if (!before) return fail(before.error());
  const DenseChunk& wanted = **before;
  for (int start = 0, end = 0; start < chunk_volume; start = end) {
    while (end < chunk_volume) {
      const int row = end - end % chunk_side;
      const std::uint32_t alike = equal_bits(&found[row], found[start]) & equal_bits(&wanted[row], wanted[start]);
      end += std::countr_one(alike >> end % chunk_side);
      if (end < row + chunk_side) break;
    }
    if (found[start] != wanted[start])
      out.push_back({first.chunk, static_cast<VoxelIndex>(start), static_cast<std::uint16_t>(end - start - 1),
                     found[start], wanted[start]});
  }
  return {};
}

Result<void> UndoPlanner::plan(std::span<const Event> events, Bytes overlay_now, std::vector<Reversal>& out) {
  if (are_whole_replacements(events)) return plan_runs(events.front(), overlay_now, out);
  for (const VoxelIndex index : seen_) voxels_[index] = {};
  seen_.clear();
  if (auto walked = walk_back(events, overlay_now); !walked) return walked;
  const ChunkPos chunk = events.front().chunk;

  Due due;
  add_repayments(events, due);
  add_remnants(events, due);
  for (auto& [index, reversal] : due) {
    std::vector<Repayment>& items = reversal.items;
    const Voxel& voxel = voxels_[index];
    // Someone else has dug up, or built on, what the refund would be for.
    if (voxel.spared) std::erase_if(items, [](const Repayment& each) { return each.from == outside; });
    for (; items.size() > reversal_items_max; items.resize(items.size() - reversal_items_max))
      out.push_back({.chunk = chunk, .index = index, .items = {items.end() - reversal_items_max, items.end()}});
    out.push_back({chunk, index, 0, voxel.chosen ? voxel.found : as_generated, voxel.wanted, std::move(items),
                   std::move(reversal.remnant)});
  }

  sort_indexes(seen_);
  const std::size_t first_run = out.size();
  for (const VoxelIndex index : seen_) {
    const Voxel& voxel = voxels_[index];
    spared_ += voxel.spared && !voxel.chosen ? 1 : 0;
    if (voxel.found == voxel.wanted || due.contains(index)) continue;
    Reversal* last = out.size() > first_run ? &out.back() : nullptr;
    if (last != nullptr && last->index + last->more + 1 == index && last->found == voxel.found &&
        last->wanted == voxel.wanted) {
      ++last->more;
    } else {
      out.push_back({chunk, index, 0, voxel.found, voxel.wanted});
    }
  }
  return {};
}

}  // namespace worldhold::history
