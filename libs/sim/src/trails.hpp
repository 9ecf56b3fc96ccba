#pragma once

#include <array>
#include <memory>
#include <vector>
#include "worldhold/base/ids.hpp"
#include "worldhold/base/time.hpp"
#include "worldhold/motion/body.hpp"

namespace worldhold::sim {

/// Where entities have lately been, as finely as clients are told. One that has never moved takes no memory.
class Trails {
 public:
  static constexpr Tick length = 64;

  /// Ticks that are left out count as spent at the last place.
  void note(EntityId entity, Tick tick, const Position& feet) {
    if (value_of(entity) >= trails_.size()) trails_.resize(value_of(entity) + 1);
    std::unique_ptr<Trail>& trail = trails_[value_of(entity)];
    if (!trail) trail = std::make_unique<Trail>(Trail{tick, tick});
    const Point rested = trail->last + 1 < tick ? trail->points[trail->last % length] : Point{};
    for (Tick gap = std::min(tick - trail->last, length); gap > 1; --gap)
      trail->points[(tick - gap + 1) % length] = rested;
    trail->last = tick;
    trail->points[tick % length] = {static_cast<std::int32_t>(feet.x >> shift),
                                    static_cast<std::int32_t>(feet.y >> shift),
                                    static_cast<std::int32_t>(feet.z >> shift)};
  }

  bool has(EntityId entity) const { return value_of(entity) < trails_.size() && trails_[value_of(entity)]; }
  /// As near to that tick as the trail reaches.
  Position at(EntityId entity, Tick tick) const {
    const Trail& trail = *trails_[value_of(entity)];
    const Tick oldest = std::max(trail.first, trail.last - std::min(trail.last, length - 1));
    const Point point = trail.points[std::clamp(tick, oldest, trail.last) % length];
    return {std::int64_t{point.x} << shift, std::int64_t{point.y} << shift, std::int64_t{point.z} << shift};
  }
  void forget(EntityId entity) {
    if (has(entity)) trails_[value_of(entity)].reset();
  }

 private:
  static constexpr int shift = 5;
  using Point = GridPos<shift - unit_bits>;
  struct Trail {
    Tick first, last;
    std::array<Point, length> points;
  };

  std::vector<std::unique_ptr<Trail>> trails_;
};

}  // namespace worldhold::sim
