#include "page_grid.hpp"

#include <algorithm>
#include <bit>

namespace worldhold::edge {

using protocol::Cell;
using protocol::Level;
using protocol::PageId;

void PageGrid::place(EntityId entity, const protocol::Pose& pose, Tick tick) {
  if (value_of(entity) >= seats_.size()) seats_.resize(value_of(entity) + 1);
  for (const Level level : {Level::mid, Level::far}) {
    Seat& seat = seats_[value_of(entity)][value_of(level)];
    if (seat.page != no_page && !pages_[seat.page].reach.contains(pose.pos)) vacate(seat, tick);
    if (seat.page == no_page) seat = take_seat(entity, Cell::around(pose.pos, level), tick);
    Page& page = pages_[seat.page];
    const protocol::SlotPose packed = protocol::pack_slot(pose, level, page.reach.min);
    page.changed = packed != page.state.poses[seat.slot] ? tick : page.changed;
    page.state.poses[seat.slot] = packed;
  }
}

void PageGrid::remove(EntityId entity, Tick tick) {
  for (Seat& seat : seats_[value_of(entity)]) vacate(seat, tick);
}

PageGrid::Seat PageGrid::take_seat(EntityId entity, const Cell& cell, Tick tick) {
  // The first pages are kept full, so that the last drain when a crowd moves on.
  std::vector<PageId>& ids = cells_[cell];
  auto id = std::find_if(ids.begin(), ids.end(), [this](PageId each) { return ~pages_[each].state.occupied != 0; });
  if (id == ids.end()) {
    if (spare_.empty()) {
      spare_.push_back(static_cast<PageId>(pages_.size()));
      pages_.emplace_back();
    }
    id = ids.insert(id, spare_.back());
    spare_.pop_back();
    pages_[*id] = {.reach = cell.reach(), .state = {.cell = cell}};
  }
  Page& page = pages_[*id];
  const auto slot = static_cast<std::uint32_t>(std::countr_one(page.state.occupied));
  page.state.occupied |= 1U << slot;
  page.state.entities[slot] = entity;
  page.changed = tick;
  return {*id, slot};
}

void PageGrid::vacate(Seat& seat, Tick tick) {
  const PageId id = std::exchange(seat.page, no_page);
  Page& page = pages_[id];
  page.state.occupied &= ~(1U << seat.slot);
  page.changed = tick;
  if (!page.dead()) return;
  std::vector<PageId>& ids = cells_[page.state.cell];
  std::erase(ids, id);
  if (ids.empty()) cells_.erase(page.state.cell);
  if (page.subscribers == 0) spare_.push_back(id);
}

void PageGrid::unsubscribe(PageId id) {
  if (--pages_[id].subscribers == 0 && pages_[id].dead()) spare_.push_back(id);
}

std::span<const PageId> PageGrid::pages_of(const Cell& cell) const {
  const auto* ids = find_in(cells_, cell);
  return ids == nullptr ? std::span<const PageId>() : *ids;
}

}  // namespace worldhold::edge
