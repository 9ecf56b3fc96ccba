#pragma once

#include <memory>
#include <span>
#include <vector>

#include "worldhold/base/hash_map.hpp"
#include "worldhold/base/ids.hpp"
#include "worldhold/protocol/pose.hpp"

namespace worldhold::edge {

/// Finds exactly the nearest entities to a point, in a crowd as in a wilderness. The land is cut into columns of 64 m.
/// A crowded one is sorted into 4 m bins each tick, row by row, so that a search reads a few short runs of memory.
class NearIndex {
 public:
  /// For a place() that follows soon. The column is needed to find the member, so it is fetched a step earlier.
  void prefetch_column(EntityId entity) const {
    if (holds(entity)) __builtin_prefetch(places_[value_of(entity)].column, 1);
  }
  void prefetch_member(EntityId entity) const {
    if (holds(entity))
      __builtin_prefetch(&places_[value_of(entity)].column->members[places_[value_of(entity)].index], 1);
  }
  void place(EntityId entity, protocol::FinePos pos);
  /// Harmless for one that is not here.
  void remove(EntityId entity);
  bool holds(EntityId entity) const {
    return value_of(entity) < places_.size() && places_[value_of(entity)].column != nullptr;
  }
  /// Call it after the changes of a tick, before searching.
  void settle();

  struct Found {
    std::span<const EntityId> entities;  // In no order. Lasts until the next search.
    std::int32_t radius = 0;             // None is further. In steps of 1/32 m, as are the other lengths.
  };
  /// Up to `count` within `range` of `at`, without `viewer`. The search starts at `guess`, and widens if it must.
  Found nearest(EntityId viewer, protocol::FinePos at, std::uint32_t count, std::int32_t range, std::int32_t guess);
  /// All of them. Lasts until the next search.
  std::span<const EntityId> within(protocol::FinePos at, std::int32_t radius);

 private:
  static constexpr int column_bits = 6 + protocol::fine_bits;
  static constexpr int bin_bits = 2 + protocol::fine_bits;
  static constexpr int bins_across = 1 << (column_bits - bin_bits);

  struct Point {
    protocol::FinePos pos;
    EntityId entity{};
  };
  struct Column {
    std::vector<Point> members;
    std::vector<Point> binned;          // Empty while there are so few members that reading all is quicker.
    std::vector<std::uint32_t> starts;  // Of each bin in `binned`, and then the end.
    bool changed = false;
  };
  struct Place {
    Column* column = nullptr;
    std::uint32_t index = 0;
  };

  static std::uint64_t key_of(std::int32_t column_x, std::int32_t column_z) {
    return std::uint64_t{static_cast<std::uint32_t>(column_x)} << 32 | static_cast<std::uint32_t>(column_z);
  }
  static std::uint64_t key_of(protocol::FinePos pos) { return key_of(pos.x >> column_bits, pos.z >> column_bits); }
  static void sort_into_bins(Column& column);
  void touch(Column& column, protocol::FinePos pos);
  void gather(const Point& viewer, std::int32_t radius);
  void gather(const Point& viewer, std::int32_t radius, std::span<const Point> points);
  std::int32_t keep_nearest(std::uint32_t count, std::int32_t radius);

  HashMap<std::uint64_t, std::unique_ptr<Column>> columns_;
  std::vector<Place> places_;  // By entity.
  std::vector<std::uint64_t> changed_;

  // One search's candidates.
  std::vector<std::int32_t> squares_;
  std::vector<EntityId> candidates_;
  std::uint32_t found_ = 0;
};

}  // namespace worldhold::edge
