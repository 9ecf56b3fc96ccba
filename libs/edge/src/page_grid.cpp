#include "page_grid.hpp"

#include <algorithm>

namespace worldhold::edge {

using protocol::Cell;
using protocol::Level;
using protocol::PageId;

PageGrid::Member& PageGrid::member(EntityId entity) {
  if (value_of(entity) >= members_.size()) members_.resize(value_of(entity) + 1);
  return members_[value_of(entity)];
}

void PageGrid::describe(EntityId entity, const Needs& needs, Tick tick) {
  const auto class_id =
      static_cast<std::uint16_t>(std::find(classes_.begin(), classes_.end(), needs.of_class) - classes_.begin());
  if (class_id == classes_.size()) {
    classes_.push_back(needs.of_class);
    cells_.emplace_back();
  }
  Member& kept = member(entity);
  for (Seat& seat : kept.seats) {
    if (seat.page == no_page) continue;
    Page& page = pages_[seat.page];
    const std::uint32_t details_bytes = page.details_bytes - kept.details_bytes + needs.details_bytes;
    if (class_id != kept.class_id || needs.veil_changed || details_bytes > protocol::page_details_bytes_max) {
      vacate(kept, seat, tick);
      continue;
    }
    page.details_bytes = details_bytes;
    page.detailed |= 1U << seat.slot;
    changed_[seat.page] = page.described[seat.slot] = tick;
  }
  kept = {kept.seats, class_id, needs.details_bytes, needs.veiled, needs.rides, needs.of_class.is_distant};
}

void PageGrid::place(EntityId entity, const protocol::Pose& pose, Tick tick) {
  Member& kept = member(entity);
  const auto place_in = [&](Level level) {
    Seat& seat = kept.seats[value_of(level)];
    if (seat.page != no_page && !pages_[seat.page].reach.contains(pose.pos)) vacate(kept, seat, tick);
    const bool is_new = seat.page == no_page;
    if (is_new) seat = take_seat(entity, Cell::around(pose.pos, level), tick);
    Page& page = pages_[seat.page];
    protocol::SlotPose& held = page.state.poses[seat.slot];
    const protocol::SlotPose frozen = kept.rides && !is_new ? protocol::slot_position_mask : 0;
    const protocol::SlotPose packed = (protocol::pack_slot(pose, level, page.reach.min) & ~frozen) | (held & frozen);
    changed_[seat.page] = packed != held ? tick : changed_[seat.page];
    held = packed;
  };
  place_in(Level::mid);
  place_in(Level::far);
  if (kept.is_distant) place_in(Level::distant);
}

void PageGrid::remove(EntityId entity, Tick tick) {
  Member& kept = member(entity);
  for (Seat& seat : kept.seats) {
    if (seat.page != no_page) vacate(kept, seat, tick);
  }
  kept = {};
}

PageGrid::Seat PageGrid::take_seat(EntityId entity, const Cell& cell, Tick tick) {
  const Member& kept = members_[value_of(entity)];
  // The first pages are kept full, so that the last drain when a crowd moves on.
  std::vector<PageId>& ids = cells_[kept.class_id][cell];
  auto id = std::find_if(ids.begin(), ids.end(), [&](PageId each) {
    const Page& page = pages_[each];
    return ~page.state.occupied != 0 && !page.veiled && !kept.veiled &&
           page.details_bytes + kept.details_bytes <= protocol::page_details_bytes_max;
  });
  if (id == ids.end()) {
    if (spare_.empty()) {
      spare_.push_back(static_cast<PageId>(pages_.size()));
      pages_.emplace_back();
      changed_.emplace_back();
    }
    id = ids.insert(id, spare_.back());
    spare_.pop_back();
    pages_[*id] = {.reach = cell.reach(), .state = {.cell = cell}, .class_id = kept.class_id, .veiled = kept.veiled};
  }
  Page& page = pages_[*id];
  const auto slot = static_cast<std::uint32_t>(std::countr_one(page.state.occupied));
  page.state.occupied |= 1U << slot;
  page.state.entities[slot] = entity;
  page.details_bytes += kept.details_bytes;
  page.detailed |= std::uint32_t{kept.details_bytes != 0} << slot;
  changed_[*id] = page.described[slot] = tick;
  return {*id, slot};
}

void PageGrid::vacate(const Member& member, Seat& seat, Tick tick) {
  const PageId id = std::exchange(seat.page, no_page);
  Page& page = pages_[id];
  page.state.occupied &= ~(1U << seat.slot);
  page.detailed &= page.state.occupied;
  page.details_bytes -= member.details_bytes;
  changed_[id] = tick;
  if (!page.dead()) return;
  std::vector<PageId>& ids = cells_[page.class_id][page.state.cell];
  std::erase(ids, id);
  if (ids.empty()) cells_[page.class_id].erase(page.state.cell);
  if (page.subscribers == 0) spare_.push_back(id);
}

void PageGrid::unsubscribe(PageId id) {
  if (--pages_[id].subscribers == 0 && pages_[id].dead()) spare_.push_back(id);
}

std::span<const PageId> PageGrid::pages_of(std::uint32_t class_id, const Cell& cell) const {
  const auto* ids = find_in(cells_[class_id], cell);
  return ids == nullptr ? std::span<const PageId>() : *ids;
}

}  // namespace worldhold::edge
