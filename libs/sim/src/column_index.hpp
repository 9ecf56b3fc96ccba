#pragma once

#include <vector>
#include "worldhold/base/hash_map.hpp"
#include "worldhold/base/ids.hpp"
#include "worldhold/motion/body.hpp"

namespace worldhold::sim {

/// Entities by the 16 m column that they stand in.
class ColumnIndex {
 public:
  void place(EntityId entity, const Position& feet) {
    if (value_of(entity) >= places_.size()) places_.resize(value_of(entity) + 1);
    const Column column = column_of(feet);
    if (places_[value_of(entity)].index != nowhere && places_[value_of(entity)].column == column) return;
    remove(entity);
    std::vector<EntityId>& members = columns_[column];
    places_[value_of(entity)] = {column, static_cast<std::uint32_t>(members.size())};
    members.push_back(entity);
  }

  /// Harmless for one that is not here.
  void remove(EntityId entity) {
    if (value_of(entity) >= places_.size() || places_[value_of(entity)].index == nowhere) return;
    const Place place = places_[value_of(entity)];
    std::vector<EntityId>& members = columns_[place.column];
    places_[value_of(members.back())].index = place.index;
    members[place.index] = members.back();
    members.pop_back();
    places_[value_of(entity)].index = nowhere;
    if (members.empty()) columns_.erase(place.column);
  }

  /// Visits at least all within `margin` of the box between the two, seen from above. `visit` may not move any.
  template <class Visit>
  void around(const Position& one, const Position& other, std::int64_t margin, Visit&& visit) const {
    if (columns_.empty()) return;
    const GridBox<4> columns{column_of({std::min(one.x, other.x) - margin, 0, std::min(one.z, other.z) - margin}),
                             column_of({std::max(one.x, other.x) + margin, 0, std::max(one.z, other.z) + margin})};
    columns.for_each([&](Column column) {
      if (const auto* members = find_in(columns_, column)) std::for_each(members->begin(), members->end(), visit);
    });
  }

 private:
  using Column = GridPos<4>;
  static constexpr std::uint32_t nowhere = UINT32_MAX;
  struct Place {
    Column column;
    std::uint32_t index = nowhere;
  };
  static Column column_of(const Position& feet) { return regrid<4>(voxel_of({feet.x, 0, feet.z})); }

  HashMap<Column, std::vector<EntityId>> columns_;
  std::vector<Place> places_;
};

}  // namespace worldhold::sim
