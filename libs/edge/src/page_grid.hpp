#pragma once

#include <span>
#include <vector>

#include "worldhold/base/hash_map.hpp"
#include "worldhold/protocol/page.hpp"

namespace worldhold::edge {

/// Gives every entity a stable slot in a page of the mid grid, and others in the coarser grids.
class PageGrid {
 public:
  /// Entities share pages only with their own class, so that one subscription suits them all.
  struct Class {
    std::int32_t range = 0;  // In steps of 1/32 m.
    float importance = 1;
    bool is_distant = false;  // Seen from beyond the far grid's range.

    bool operator==(const Class&) const = default;
  };
  /// What decides an entity's pages, beside its place.
  struct Needs {
    Class of_class;
    std::uint8_t details_bytes = 0;  // As listed; 0 without details.
    bool veiled = false;             // Hidden from someone, and so alone in its pages.
    bool veil_changed = false;       // It then leaves its pages, since their subscribers were chosen by the old veil.
    bool rides = false;              // Its slots keep their position, since clients work it out from its vehicle's.
  };
  struct Page {
    /// A page's id is used again only when it is empty and nobody is subscribed, so an id needs no generation.
    std::uint32_t subscribers = 0;
    GridBox<-protocol::fine_bits> reach;
    protocol::PageState state;
    std::uint32_t class_id = 0, details_bytes = 0;
    bool veiled = false;
    std::uint32_t detailed = 0;  // A bit a slot.
    std::array<Tick, protocol::page_slots> described{};

    /// It has left its cell, and will never hold anything again.
    bool dead() const { return state.occupied == 0; }
  };

  /// An entity that is never described is of the class `plain`.
  explicit PageGrid(Class plain) : classes_{plain} {}

  /// Call place() after it.
  void describe(EntityId entity, const Needs& needs, Tick tick);
  /// For a place() that follows soon.
  void prefetch(EntityId entity) const {
    if (value_of(entity) >= members_.size()) return;
    for (const Seat& seat : members_[value_of(entity)].seats) {
      if (seat.page == no_page) continue;
      __builtin_prefetch(&pages_[seat.page].reach);
      __builtin_prefetch(&pages_[seat.page].state.poses[seat.slot], 1);
    }
  }
  void place(EntityId entity, const protocol::Pose& pose, Tick tick);
  void remove(EntityId entity, Tick tick);
  bool holds(EntityId entity) const { return members_[value_of(entity)].seats[0].page != no_page; }
  bool rides(EntityId entity) const { return members_[value_of(entity)].rides; }
  const Class& class_of(EntityId entity) const { return classes_[members_[value_of(entity)].class_id]; }

  std::span<const Class> classes() const { return classes_; }
  bool is_empty(std::uint32_t class_id) const { return cells_[class_id].empty(); }
  /// Lasts until the next change.
  std::span<const protocol::PageId> pages_of(std::uint32_t class_id, const protocol::Cell& cell) const;
  const Page& operator[](protocol::PageId id) const { return pages_[id]; }
  Tick changed(protocol::PageId id) const { return changed_[id]; }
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
  struct Member {
    std::array<Seat, protocol::level_count> seats;
    std::uint16_t class_id = 0;
    std::uint8_t details_bytes = 0;
    bool veiled = false, rides = false, is_distant = false;
  };

  Member& member(EntityId entity);
  Seat take_seat(EntityId entity, const protocol::Cell& cell, Tick tick);
  void vacate(const Member& member, Seat& seat, Tick tick);

  std::vector<Page> pages_;
  std::vector<Tick> changed_;  // Apart, since every client's scan reads it.
  std::vector<protocol::PageId> spare_;
  std::vector<Class> classes_;
  std::vector<HashMap<protocol::Cell, std::vector<protocol::PageId>>> cells_{1};  // By class.
  std::vector<Member> members_;                                                   // By entity.
};

}  // namespace worldhold::edge
