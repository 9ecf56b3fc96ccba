#pragma once

#include <optional>
#include <string>
#include <vector>

#include <memory>
#include "worldhold/base/hash_map.hpp"
#include "worldhold/client/connection.hpp"
#include "worldhold/motion/entity.hpp"
#include "worldhold/protocol/page.hpp"

namespace worldhold::client {

/// Where to draw an entity: its feet in metres, and angles in radians, which turn as Look does.
struct DrawnPose {
  double x = 0, y = 0, z = 0;
  float yaw = 0, pitch = 0;
};

struct Entity {
  /// Glides to each new pose over about the time that the next will take to come. For a rider, see EntityView.
  DrawnPose drawn_at(Instant now) const;
  TypeId type() const { return details ? details->type : avatar_type; }
  const Attachment* attachment() const { return details && details->attachment ? &*details->attachment : nullptr; }

  protocol::Pose pose;
  Tick tick = 0;      // When `pose` was true.
  int step_bits = 0;  // It was true to within 2^step_bits / 32 m.
  std::uint32_t updates = 0;

  std::shared_ptr<const Details> details;  // Null for a plain avatar.
  Tick described = 0;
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
  bool culled = false;  // Beyond its type's range, or the limit on the visible set.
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
  bool apply_pages(Tick tick, Bytes pages, Instant now);
  void apply(const protocol::Vanished& vanished);
  void apply(const protocol::EntityTypes& types);
  const std::vector<EntityType>& types() const { return types_; }

  /// The newest tick that was heard of.
  Tick tick() const { return newest_; }
  /// Null for one that is not visible, and for the client's own. Lasts until the next apply().
  const Entity* find(EntityId id) const;
  /// The client's own, as others see it; null until a page has held it.
  const Entity* own() const;
  /// Where it is drawn, if it rides on something that is visible.
  std::optional<DrawnPose> own_seat(Instant now) const;
  /// As Entity::drawn_at, but a rider is where its vehicle is drawn.
  DrawnPose drawn_at(const Entity& entity, Instant now) const;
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

  bool visible(EntityId id, const Known& known) const {
    return own_ && id != *own_ && !known.removed && !known.culled && (!known.entity.details || is_whole(known.entity));
  }
  /// Whether its type is known, and all that it rides on is visible.
  bool is_whole(const Entity& entity) const;
  void describe(EntityId id, Bytes details, Tick tick);
  void forget(EntityId id, Tick tick);
  std::int64_t range_of(const Entity& entity) const;
  void cull();
  bool apply_page(ByteReader& in, Tick tick, Instant now);
  void replace(Page& page, const Snapshot& next, Instant now);
  void observe(Known& known, const protocol::Pose& pose, Tick tick, int step_bits, Instant now) const;
  void watch_expiry(EntityId id, Known& known);
  void expire();

  std::optional<EntityId> own_;
  std::int64_t range_ = protocol::near_long_range_m * protocol::fine_per_metre;
  Duration tick_time_{};
  Tick newest_ = 0;
  protocol::FinePos viewer_;
  std::size_t visible_max_ = SIZE_MAX;
  bool culling_ = false;
  std::vector<EntityType> types_{EntityType{}};
  std::vector<std::pair<double, Known*>> by_distance_;
  HashMap<EntityId, Known> entities_;
  HashMap<protocol::PageId, Page> pages_;
  std::vector<EntityId> expiring_;
};

}  // namespace worldhold::client
