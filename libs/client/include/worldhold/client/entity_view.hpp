#pragma once

#include <optional>
#include <string>
#include <vector>

#include "worldhold/base/hash_map.hpp"
#include "worldhold/client/connection.hpp"
#include "worldhold/protocol/page.hpp"

namespace worldhold::client {

/// Where to draw an entity: its feet in metres, and angles in radians, which turn as Look does.
struct DrawnPose {
  double x = 0, y = 0, z = 0;
  float yaw = 0, pitch = 0;
};

struct Entity {
  /// Glides to each new pose over about the time that the next will take to come.
  DrawnPose drawn_at(Instant now) const;

  protocol::Pose pose;
  Tick tick = 0;      // When `pose` was true.
  int step_bits = 0;  // It was true to within 2^step_bits / 32 m.
  std::uint32_t updates = 0;

  DrawnPose glide_from;
  Instant glide_start;
  Duration glide_time{};
};

/// An entity, and what keeps it in view.
struct KnownEntity {
  Entity entity;
  std::uint16_t holders = 0;  // Pages that have it in a slot.
  Tick last_held = 0;
  bool removed = false;  // It has left the world, but a slower page may still hold it.
  bool expiring = false;
};

struct PageSnapshot {
  Tick tick = 0;
  protocol::PageState state;
};

struct KnownPage {
  PageSnapshot current;
  std::vector<PageSnapshot> baselines;
};

/// The entities around a client, from the near lane and the pages: the newest word wins, and then the finest.
class EntityView {
 public:
  /// Until this is called nothing is visible.
  void start(const protocol::Welcome& welcome);
  /// False if the pages could not be decoded.
  bool apply(const StateSections& state, Instant now);

  /// The newest tick that was heard of.
  Tick tick() const { return newest_; }
  /// Null for one that is not visible, and for the client's own. Lasts until the next apply().
  const Entity* find(EntityId id) const;
  template <class Visit>
  void for_each(Visit&& visit) const {
    for (const auto& [id, known] : entities_) {
      if (visible(id, known)) visit(id, known.entity);
    }
  }

 private:
  using Known = KnownEntity;
  using Page = KnownPage;
  using Snapshot = PageSnapshot;

  bool visible(EntityId id, const Known& known) const { return own_ && id != *own_ && !known.removed; }
  bool apply_page(ByteReader& in, Tick tick, Instant now);
  void replace(Page& page, const Snapshot& next, Instant now);
  void observe(Known& known, const protocol::Pose& pose, Tick tick, int step_bits, Instant now) const;
  void watch_expiry(EntityId id, Known& known);
  void expire(protocol::FinePos viewer);

  std::optional<EntityId> own_;
  std::int64_t range_ = protocol::near_long_range_m * protocol::fine_per_metre;
  Duration tick_time_{};
  Tick newest_ = 0;
  HashMap<EntityId, Known> entities_;
  HashMap<protocol::PageId, Page> pages_;
  std::vector<EntityId> expiring_;
};

}  // namespace worldhold::client
