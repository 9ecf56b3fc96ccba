#include "page_interest.hpp"

#include <algorithm>
#include <cmath>

namespace worldhold::edge {
namespace {

using protocol::Cell;
using protocol::fine_per_metre;
using protocol::FinePos;
using protocol::Level;

/// With their margins, this takes in the mid cells up to 32 m away.
constexpr std::int32_t mid_range = 24 * fine_per_metre;
/// A viewer moves on until its pages are chosen again.
constexpr std::int32_t travel = 8 * fine_per_metre;
/// How much nearer a cell counts once it is held, so that a viewer at the rim does not take and drop it by turns.
constexpr std::int32_t hysteresis = 4 * fine_per_metre;

/// One over distance. The offsets are about how far a cell's entities are from a viewer inside it.
std::uint16_t weight_of(Level level, float metres, float importance) {
  return static_cast<std::uint16_t>(4096 * importance / (metres + (level == Level::mid ? 6.F : 24.F)) + 1);
}

}  // namespace

void PageInterest::begin(const PageGrid& grid) {
  ++round_;
  marks_.resize(grid.size());
}

void PageInterest::find_cells(const PageGrid& grid, std::uint32_t class_id, Level level, FinePos viewer,
                              std::int32_t range) {
  if (grid.is_empty(class_id)) return;
  const float importance = grid.classes()[class_id].importance;
  const protocol::Grid shape = protocol::grid_of(level);
  const std::int32_t margin = shape.margin << shape.step_bits;
  const std::int32_t outer = range + hysteresis;
  const FinePos span{outer + margin, outer + margin, outer + margin};
  const Cell low = Cell::around(viewer - span, level);
  const Cell high = Cell::around(viewer + span, level);

  // Distances are sums over the axes, so each axis is measured once.
  struct Gaps {
    std::int64_t to_reach, to_cell;
  };
  const auto gaps = [margin](std::int32_t from, std::int32_t to, std::int32_t at) {
    const std::int64_t outside = std::max(from - at, at - to);
    const auto squared = [](std::int64_t gap) { return gap > 0 ? gap * gap : 0; };
    return Gaps{squared(outside), squared(outside + margin)};
  };
  const auto first = low.reach();
  const std::int32_t width = 1 << (protocol::Grid::width_bits + shape.step_bits);
  const std::int32_t height = 1 << (protocol::Grid::height_bits + shape.step_bits);
  for (std::int32_t y = low.y; y <= high.y; ++y) {
    const Gaps along_y = gaps(first.min.y, first.max.y, viewer.y - (y - low.y) * height);
    for (std::int32_t z = low.z; z <= high.z; ++z) {
      const Gaps along_z = gaps(first.min.z, first.max.z, viewer.z - (z - low.z) * width);
      for (std::int32_t x = low.x; x <= high.x; ++x) {
        const Gaps along_x = gaps(first.min.x, first.max.x, viewer.x - (x - low.x) * width);
        const std::int64_t to_reach = along_x.to_reach + along_y.to_reach + along_z.to_reach;
        if (to_reach > std::int64_t{outer} * outer) continue;
        const auto pages = grid.pages_of(class_id, {x, y, z, level});
        if (pages.empty()) continue;
        const bool held = held_as(pages.front()) != nullptr;
        if (!held && to_reach > std::int64_t{range} * range) continue;
        const float distance = std::sqrt(static_cast<float>(along_x.to_cell + along_y.to_cell + along_z.to_cell));
        const float rank = (distance + static_cast<float>(held ? hysteresis : 2 * hysteresis)) / importance;
        cells_.push_back({weight_of(level, distance / fine_per_metre, importance), rank, pages});
      }
    }
  }
}

bool PageInterest::want(const Crowd& crowd, EntityId viewer, const NearCell& cell, protocol::PageId page) {
  if (crowd.has_veils() && crowd.grid[page].veiled && crowd.hides(crowd.grid[page].state.entities[0], viewer))
    return false;
  wanted_.push_back({page, cell.weight});
  return true;
}

void PageInterest::choose_mid(const Crowd& crowd, const Outlook& outlook) {
  cells_.clear();
  for (std::uint32_t id = 0; id < crowd.grid.classes().size(); ++id) {
    find_cells(crowd.grid, id, Level::mid, outlook.at, std::min(crowd.grid.classes()[id].range, mid_range));
  }
  while (!cells_.empty() && wanted_.size() < outlook.mid_pages_max) {
    const auto nearest =
        std::min_element(cells_.begin(), cells_.end(), [](const auto& a, const auto& b) { return a.rank < b.rank; });
    for (const protocol::PageId page : nearest->pages) {
      if (want(crowd, outlook.viewer, *nearest, page) && wanted_.size() == outlook.mid_pages_max) break;
    }
    *nearest = cells_.back();
    cells_.pop_back();
  }
}

void PageInterest::choose_far(const Crowd& crowd, const Outlook& outlook) {
  cells_.clear();
  const auto classes = crowd.grid.classes();
  for (std::uint32_t id = 0; id < classes.size(); ++id) {
    find_cells(crowd.grid, id, Level::far, outlook.at, std::min(classes[id].range, classes.front().range) + travel);
    if (classes[id].is_distant) find_cells(crowd.grid, id, Level::distant, outlook.at, classes[id].range + travel);
  }
  const bool may_overflow = crowd.size() > outlook.entities_max;
  if (may_overflow)
    std::sort(cells_.begin(), cells_.end(), [](const auto& a, const auto& b) { return a.rank < b.rank; });
  std::size_t entities = 0;
  for (const NearCell& cell : cells_) {
    for (const protocol::PageId page : cell.pages) {
      if (fell_short_ = entities > outlook.entities_max; fell_short_) return;
      if (want(crowd, outlook.viewer, cell, page) && may_overflow)
        entities += std::popcount(crowd.grid[page].state.occupied);
    }
  }
}

std::span<const PageInterest::Wanted> PageInterest::choose(const Crowd& crowd, const Outlook& outlook) {
  wanted_.clear();
  fell_short_ = false;
  choose_mid(crowd, outlook);
  choose_far(crowd, outlook);
  return wanted_;
}

}  // namespace worldhold::edge
