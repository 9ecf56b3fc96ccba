#pragma once

#include <span>
#include <vector>
#include "crowd.hpp"

namespace worldhold::edge {

/// Who looks from where, and how much its link can bear.
struct Outlook {
  EntityId viewer{};
  protocol::FinePos at;
  std::size_t mid_pages_max = 0, entities_max = 0;
};

/// Works out which pages a viewer should have, and how much each matters. One serves all of an edge's clients in turn.
class PageInterest {
 public:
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
  std::span<const Wanted> choose(const Crowd& crowd, const Outlook& outlook);
  /// Whether some in range were left out of that choice.
  bool fell_short() const { return fell_short_; }

 private:
  struct Mark {
    std::uint32_t round = 0, index = 0;
  };
  struct NearCell {
    std::uint16_t weight;
    float rank;  // The lowest comes first.
    std::span<const protocol::PageId> pages;
  };

  void find_cells(const PageGrid& grid, std::uint32_t class_id, protocol::Level level, protocol::FinePos viewer,
                  std::int32_t range);
  /// False if it is hidden from the viewer.
  bool want(const Crowd& crowd, EntityId viewer, const NearCell& cell, protocol::PageId page);
  void choose_mid(const Crowd& crowd, const Outlook& outlook);
  void choose_far(const Crowd& crowd, const Outlook& outlook);

  std::uint32_t round_ = 0;
  std::vector<Mark> marks_;  // By page.
  std::vector<NearCell> cells_;
  std::vector<Wanted> wanted_;
  bool fell_short_ = false;
};

}  // namespace worldhold::edge
