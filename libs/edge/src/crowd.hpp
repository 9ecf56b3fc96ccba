#pragma once

#include <string>
#include <vector>
#include "near_index.hpp"
#include "page_cache.hpp"
#include "page_grid.hpp"
#include "worldhold/model/frame.hpp"
#include "worldhold/protocol/near.hpp"

namespace worldhold::edge {

/// Every entity as of the last frame, in the forms that all of an edge's clients share.
class Crowd {
 public:
  struct Encoded {
    protocol::NearRecord record;
    Tick changed = 0;    // 0 for an id that is not in use.
    Tick described = 0;  // 0 without details.
  };
  /// An entity that a viewer may have been seeing has just been hidden from it.
  struct Veiling {
    EntityId viewer, entity;
  };

  /// `range` is the world's, in steps of 1/32 m.
  Crowd(std::int32_t range, Tick ticks_per_second)
      : grid({.range = range}), range_(range), resting_ticks_(2 * ticks_per_second) {}

  void apply(const Frame& frame);

  Tick tick() const { return tick_; }
  std::size_t size() const { return size_; }
  const EntityState& state(EntityId entity) const { return states_[value_of(entity)]; }
  protocol::FinePos position(EntityId entity) const { return protocol::fine_of(state(entity).body.feet); }
  const Encoded& encoded(EntityId entity) const { return encoded_[value_of(entity)]; }
  Bytes details(EntityId entity) const { return details_[value_of(entity)]; }
  bool has_veils() const { return !veils_.empty(); }
  /// Those of the last frame.
  std::span<const Veiling> veilings() const { return veilings_; }
  /// Whether it is within its type's range, give or take `margin`.
  bool in_range(EntityId entity, protocol::FinePos viewer, std::int32_t margin = 0) const;

  // These take any id.
  bool holds(EntityId entity) const { return value_of(entity) < encoded_.size() && encoded(entity).changed != 0; }
  bool hides(EntityId entity, EntityId viewer) const;
  std::string_view name(EntityId entity) const { return holds(entity) ? names_[value_of(entity)] : std::string_view(); }

  /// Those who may go into near lanes, and the avatars that may not.
  NearIndex near, passengers;
  PageGrid grid;
  PageCache cache{grid, details_};

 private:
  void make_room_for(EntityId entity);
  void remove(EntityId entity);
  void describe(const Described& described);
  void move_all(std::span<const EntityState> states, bool are_avatars);
  void move(const EntityState& state, bool is_avatar);
  void place(EntityId entity, const protocol::Pose& pose, bool is_avatar);
  void retire_resting();

  std::int32_t range_;
  Tick resting_ticks_;
  Tick tick_ = 0;
  std::size_t size_ = 0;
  // By entity.
  std::vector<EntityState> states_;
  std::vector<Encoded> encoded_;
  std::vector<std::string> names_;  // Only avatars have one.
  std::vector<Buffer> details_;
  HashMap<EntityId, std::vector<EntityId>> veils_;
  std::vector<Veiling> veilings_;
  std::vector<EntityId> lively_;  // Those in `near` that are no avatars.
};

}  // namespace worldhold::edge
