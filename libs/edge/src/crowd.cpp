#include "crowd.hpp"
#include <algorithm>
#include "worldhold/protocol/details.hpp"

namespace worldhold::edge {

void Crowd::apply(const Frame& frame) {
  tick_ = frame.tick;
  veilings_.clear();
  for (const EntityId entity : frame.removed) remove(entity);
  for (const Joined& joined : frame.joined) {
    make_room_for(joined.entity);
    names_[value_of(joined.entity)] = joined.name;
  }
  for (const Described& described : frame.described) describe(described);
  move_all(frame.avatars, true);
  move_all(frame.moved, false);
  retire_resting();
  near.settle();
  passengers.settle();
  cache.begin_tick(tick_);
}

void Crowd::make_room_for(EntityId entity) {
  if (value_of(entity) < encoded_.size()) return;
  states_.resize(value_of(entity) + 1);
  encoded_.resize(states_.size());
  names_.resize(states_.size());
  details_.resize(states_.size());
}

void Crowd::remove(EntityId entity) {
  // In a merged frame, one may have come and gone unseen.
  if (!holds(entity)) return;
  --size_;
  encoded_[value_of(entity)] = {};
  details_[value_of(entity)] = {};
  veils_.erase(entity);
  near.remove(entity);
  passengers.remove(entity);
  grid.remove(entity, tick_);
}

void Crowd::describe(const Described& described) {
  const EntityId entity = described.entity;
  make_room_for(entity);
  if (!described.is_avatar) names_[value_of(entity)].clear();
  details_[value_of(entity)] = described.details;
  encoded_[value_of(entity)].described = tick_;

  const auto* veil = find_in(veils_, entity);
  const bool veil_changed = veil == nullptr ? !described.hidden_from.empty() : *veil != described.hidden_from;
  if (veil_changed) {
    for (const EntityId viewer : described.hidden_from) {
      if (holds(entity) && !hides(entity, viewer)) veilings_.push_back({viewer, entity});
    }
    veils_[entity] = described.hidden_from;
    if (described.hidden_from.empty()) veils_.erase(entity);
  }

  const std::int32_t range = described.range_m == 0 ? range_ : described.range_m * protocol::fine_per_metre;
  grid.describe(entity,
                {.of_class = {range, static_cast<float>(described.importance), range > range_},
                 .details_bytes = static_cast<std::uint8_t>(protocol::listed_bytes(described.details.size())),
                 .veiled = !described.hidden_from.empty(),
                 .veil_changed = veil_changed,
                 .rides = described.rides},
                tick_);
  if (!holds(entity)) return;
  place(entity, protocol::pose_of(state(entity).body.feet, state(entity).look), described.is_avatar);
}

// Players who are spread out each have pages and a column of their own, and none is still in the cache after a tick.
void Crowd::move_all(std::span<const EntityState> states, bool are_avatars) {
  constexpr std::size_t ahead = 6;
  for (std::size_t i = 0; i < states.size(); ++i) {
    if (i + 2 * ahead < states.size()) {
      near.prefetch_column(states[i + 2 * ahead].entity);
      near.prefetch_member(states[i + ahead].entity);
      grid.prefetch(states[i + ahead].entity);
    }
    move(states[i], are_avatars);
  }
}

void Crowd::move(const EntityState& state, bool is_avatar) {
  make_room_for(state.entity);
  EntityState& kept = states_[value_of(state.entity)];
  Encoded& encoded = encoded_[value_of(state.entity)];
  const protocol::Pose pose = protocol::pose_of(state.body.feet, state.look);
  if (encoded.changed == 0 || pose != protocol::pose_of(kept.body.feet, kept.look)) {
    size_ += encoded.changed == 0 ? 1 : 0;
    encoded.record = protocol::near_record(state.entity, pose);
    encoded.changed = tick_;
    place(state.entity, pose, is_avatar);
  }
  kept = state;
}

void Crowd::place(EntityId entity, const protocol::Pose& pose, bool is_avatar) {
  grid.place(entity, pose, tick_);
  if (encoded(entity).described == 0) return near.place(entity, pose.pos);
  if (grid.rides(entity) || grid.class_of(entity).importance < 1) {
    near.remove(entity);
    if (is_avatar) passengers.place(entity, pose.pos);
    return;
  }
  passengers.remove(entity);
  if (!is_avatar && !near.holds(entity)) lively_.push_back(entity);
  near.place(entity, pose.pos);
}

// A field of boulders would otherwise fill the near lanes, and leave the players to the pages.
void Crowd::retire_resting() {
  std::erase_if(lively_, [this](EntityId entity) {
    if (tick_ - std::max(encoded(entity).changed, encoded(entity).described) > resting_ticks_) near.remove(entity);
    return !near.holds(entity);
  });
}

bool Crowd::hides(EntityId entity, EntityId viewer) const {
  const auto* veil = has_veils() ? find_in(veils_, entity) : nullptr;
  return veil != nullptr && std::binary_search(veil->begin(), veil->end(), viewer);
}

bool Crowd::in_range(EntityId entity, protocol::FinePos viewer, std::int32_t margin) const {
  const std::int64_t range = grid.class_of(entity).range + margin;
  return distance_squared(position(entity), viewer) <= range * range;
}

}  // namespace worldhold::edge
