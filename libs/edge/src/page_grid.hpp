#pragma once

#include <array>
#include <span>
#include <vector>

#include "worldhold/base/hash_map.hpp"
#include "worldhold/protocol/page.hpp"

namespace worldhold::edge {

/// Gives every entity a stable slot in a page of the mid grid, and another in the far grid.
class PageGrid {
 public:
  struct Page {
    Tick changed = 0;
    /// A page's id is used again only when it is empty and nobody is subscribed, so an id needs no generation.
    std::uint32_t subscribers = 0;
    GridBox<-protocol::fine_bits> reach;
    protocol::PageState state;

    /// It has left its cell, and will never hold anything again.
    bool dead() const { return state.occupied == 0; }
  };

  void place(EntityId entity, const protocol::Pose& pose, Tick tick);
  void remove(EntityId entity, Tick tick);
  bool holds(EntityId entity) const { return seats_[value_of(entity)][0].page != no_page; }

  /// Lasts until the next change.
  std::span<const protocol::PageId> pages_of(const protocol::Cell& cell) const;
  const Page& operator[](protocol::PageId id) const { return pages_[id]; }
  /// Every id is below this.
  std::size_t size() const { return pages_.size(); }

  void subscribe(protocol::PageId id) { ++pages_[id].subscribers; }
  void unsubscribe(protocol::PageId id);

 private:
  static constexpr protocol::PageId no_page = UINT32_MAX;
  struct Seat {
    protocol::PageId page = no_page;
    std::uint32_t slot = 0;
  };

  Seat take_seat(EntityId entity, const protocol::Cell& cell, Tick tick);
  void vacate(Seat& seat, Tick tick);

  std::vector<Page> pages_;
  std::vector<protocol::PageId> spare_;
  HashMap<protocol::Cell, std::vector<protocol::PageId>> cells_;
  std::vector<std::array<Seat, 2>> seats_;  // By entity and level.
};

}  // namespace worldhold::edge
