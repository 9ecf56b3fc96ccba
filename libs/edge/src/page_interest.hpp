#pragma once

#include <span>
#include <vector>

#include "page_grid.hpp"

namespace worldhold::edge {

/// Works out which pages a viewer should have, and how much each matters. One serves all of an edge's clients in turn.
class PageInterest {
 public:
  static constexpr std::size_t mid_pages_max = 24;

  struct Wanted {
    protocol::PageId page;
    std::uint16_t weight;
  };

  /// Starts on the next viewer.
  void begin(const PageGrid& grid);
  /// The viewer has this page already, as its subscription number `index`. That keeps it at the rim of the range.
  void note_held(protocol::PageId page, std::uint32_t index) { marks_[page] = {round_, index}; }
  const std::uint32_t* held_as(protocol::PageId page) const {
    return marks_[page].round == round_ ? &marks_[page].index : nullptr;
  }
  /// Lasts until the next viewer.
  std::span<const Wanted> choose(const PageGrid& grid, protocol::FinePos viewer, std::int32_t range);

 private:
  struct Mark {
    std::uint32_t round = 0, index = 0;
  };
  struct NearCell {
    float metres;  // To the cell itself, without its margin.
    float rank;
    std::span<const protocol::PageId> pages;
  };

  void find_cells(const PageGrid& grid, protocol::Level level, protocol::FinePos viewer, std::int32_t range);

  std::uint32_t round_ = 0;
  std::vector<Mark> marks_;  // By page.
  std::vector<NearCell> cells_;
  std::vector<Wanted> wanted_;
};

}  // namespace worldhold::edge
