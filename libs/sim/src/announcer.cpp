#include "announcer.hpp"
#include <xxhash.h>
#include "keepsakes.hpp"
#include "worldhold/model/lists.hpp"

namespace worldhold::sim {
namespace {

template <class T>
std::uint64_t fingerprint_of(const T& value) {
  const Buffer bytes = to_bytes(value);
  return XXH3_64bits(bytes.data(), bytes.size());
}

}  // namespace

void Announcer::announce() {
  if (!population_.active()) return;
  for (const Handle player : population_.passers) review(player);
  if (context_.tick % context_.ticks_in(60) == 0) {
    for (auto player = concerns_.begin(); player != concerns_.end();) {
      HashSet<Handle>& handles = player.value();
      for (auto handle = handles.begin(); handle != handles.end();)
        handle = population_.find(*handle) == nullptr ? handles.erase(handle) : std::next(handle);
      player = handles.empty() ? concerns_.erase(player) : std::next(player);
    }
  }

  for (const EntityId id : population_.moved) {
    if (!std::exchange(population_.tracking(id).listed_moved, false) || !population_.holds(id)) continue;
    const EntityState& state = population_[id].state;
    context_.news.moved.push_back(state);
    if (trails_.has(id)) trails_.note(id, context_.tick, state.body.feet);
  }
  for (const EntityId id : population_.changed) {
    if (!std::exchange(population_.tracking(id).listed_changed, false)) continue;
    if (!population_.holds(id)) {
      retire(id);
    } else if (std::exchange(population_.tracking(id).needs_describing, false) || !population_.tracking(id).announced) {
      describe(id);
      tell_owner(id);
    }
  }
  clear_all(population_.moved, population_.changed, population_.passers);
}

void Announcer::review(Handle player) {
  const auto* handles = find_in(concerns_, player);
  if (handles == nullptr) return;
  for (const Handle handle : *handles) {
    const EntityId* id = population_.find(handle);
    if (id == nullptr) continue;
    if (population_[*id].owner == player) population_.tracking(*id).own_fields_told = 0;
    population_.redescribe(*id);
  }
}

void Announcer::note_concern(EntityId id, Handle player) { concerns_[player].insert(population_[id].handle); }

void Announcer::retire(EntityId id) {
  const Population::Tracking known = std::exchange(population_.tracking(id), {});
  trails_.forget(id);
  if (!known.announced) return ids_.release_unseen(id);
  ids_.release(id);
  context_.news.removed.push_back(id);
  if (const Player* owner = crowd_.player_of(avatar_of(known.owner_told)))
    context_.news.own_fields.push_back({owner->session, {id}});
}

void Announcer::describe(EntityId id) {
  const Entity& entity = population_[id];
  Population::Tracking& known = population_.tracking(id);
  const EntityType& type = population_.kind_of(id).type;
  const EntityType& root = population_.kind_of(population_.root_of(id)).type;
  const Details details{entity.type, entity.attachment, pack_fields(type, Scope::everyone, entity.steps)};
  Described described{id, is_player(entity.handle),     encode_details(details), root.range_m, root.importance,
                      {}, entity.attachment.has_value()};
  for (const Entity* link = &entity; link != nullptr;
       link = link->attachment ? &population_[link->attachment->parent] : nullptr) {
    for (const Handle viewer : link->hidden_from) {
      note_concern(id, viewer);
      if (const EntityId* online = population_.find(viewer); online != nullptr && *online != id)
        described.hidden_from.push_back(*online);
    }
  }
  std::sort(described.hidden_from.begin(), described.hidden_from.end());

  const bool is_plain = described.is_avatar && details.fields.empty() && !described.rides &&
                        described.hidden_from.empty() && root.range_m == 0 && root.importance == 1;
  known.announced = true;
  if (is_plain && known.details_told == 0) return;
  const std::uint64_t fingerprint = fingerprint_of(described);
  if (std::exchange(known.details_told, fingerprint) == fingerprint) return;
  context_.news.described.push_back(std::move(described));
  for (const EntityId rider : entity.riders) describe(rider);
}

void Announcer::tell_owner(EntityId id) {
  const Entity& entity = population_[id];
  const Buffer fields =
      entity.owner == Handle{} ? Buffer() : pack_fields(population_.kind_of(id).type, Scope::owner, entity.steps);
  if (fields.empty()) return;
  if (entity.owner != entity.handle) note_concern(id, entity.owner);
  const Player* owner = crowd_.player_of(avatar_of(entity.owner));
  Population::Tracking& known = population_.tracking(id);
  if (owner == nullptr || population_.hides(id, entity.owner)) return;
  known.owner_told = entity.owner;
  if (std::exchange(known.own_fields_told, fingerprint_of(fields)) != fingerprint_of(fields))
    context_.news.own_fields.push_back({owner->session, {id, fields}});
}

}  // namespace worldhold::sim
