#include "population.hpp"
#include <algorithm>
#include "keepsakes.hpp"

namespace worldhold::sim {
namespace {

/// So that players can join however many things a game makes.
constexpr std::uint32_t ids_kept_for_players = 1 << 17;

void enlist(std::vector<EntityId>& list, bool& listed, EntityId id) {
  if (!std::exchange(listed, true)) list.push_back(id);
}

}  // namespace

void Population::define(std::vector<EntityKind> kinds) {
  std::vector<EntityKind> old = kinds_;
  const auto type_in = [&kinds](const EntityKind& kind) {
    return std::find_if(kinds.begin(), kinds.end(),
                        [&](const auto& each) { return each.type.name == kind.type.name; }) -
           kinds.begin();
  };
  for (std::uint32_t id = 0; id < entities_.size(); ++id) {
    if (value_of(entities_[id].handle) < 0 && type_in(kind_of(EntityId{id})) == std::ssize(kinds)) remove(EntityId{id});
  }
  for (Entity& entity : entities_) {
    if (entity.handle == Handle{}) continue;
    const NamedFields fields = name_fields(old[entity.type].type, entity.steps);
    if (!is_player(entity.handle)) entity.type = static_cast<TypeId>(type_in(old[entity.type]));
    entity.steps = steps_from(kinds[entity.type].type, fields);
  }

  kinds_ = std::move(kinds);
  half_width_max_ = 0;
  context_.news.types.clear();
  for (const EntityKind& kind : kinds_) {
    half_width_max_ = std::max(half_width_max_, static_cast<std::int64_t>(kind.type.width_m * units_per_metre / 2) + 1);
    context_.news.types.push_back(kind.type);
  }
  for (std::uint32_t id = 0; id < entities_.size(); ++id) {
    tracking_[id].think_at = 0;
    if (!holds(EntityId{id})) continue;
    settle(EntityId{id});
    redescribe(EntityId{id});
  }
  if (!old.empty()) return;
  for (const Player& player : crowd_.players()) add_player(player);
}

std::optional<TypeId> Population::type_named(std::string_view name) const {
  for (std::size_t type = 0; type < kinds_.size(); ++type) {
    if (kinds_[type].type.name == name) return static_cast<TypeId>(type);
  }
  return std::nullopt;
}

EntityId Population::root_of(EntityId id) {
  while ((*this)[id].attachment) id = (*this)[id].attachment->parent;
  return id;
}

bool Population::hides(EntityId id, Handle viewer) {
  if (!holds(id)) return false;
  const Entity& entity = (*this)[id];
  return std::find(entity.hidden_from.begin(), entity.hidden_from.end(), viewer) != entity.hidden_from.end() ||
         (entity.attachment && hides(entity.attachment->parent, viewer));
}

void Population::make_room_for(EntityId id) {
  if (value_of(id) < entities_.size()) return;
  entities_.resize(value_of(id) + 1);
  tracking_.resize(entities_.size());
}

std::optional<EntityId> Population::reserve() {
  const auto id = thing_count() < things_max ? ids_.take(ids_kept_for_players) : std::nullopt;
  if (id) make_room_for(*id);
  return id;
}

Entity Population::fresh(EntityId id, Handle handle, TypeId type, const Position& feet) const {
  return {.handle = handle,
          .type = type,
          .state = {.entity = id, .body = {.feet = feet}},
          .steps = steps_from(kinds_[type].type, {})};
}

void Population::add_player(const Player& player) {
  if (!active()) return;
  const EntityId id = crowd_.entity_of(player);
  make_room_for(id);
  Entity& entity = (*this)[id] = fresh(id, handle_of(player.stored.id), avatar_type, {});
  tracking(id).is_copy = !crowd_.hosts(player);
  passers.push_back(entity.owner = entity.handle);
  entity.steps = steps_from(kinds_[avatar_type].type, fields_in(player.stored));
  settle(id);
}

void Population::part(EntityId id) {
  Entity& entity = (*this)[id];
  if (entity.attachment) {
    std::erase((*this)[entity.attachment->parent].riders, id);
    settle(entity.attachment->parent);
  }
  for (const EntityId rider : entity.riders) {
    (*this)[rider].attachment.reset();
    settle(rider);
    redescribe(rider);
  }
  entity = {};
}

void Population::recount_owner(EntityId id) {
  const Handle now = (*this)[id].owner, before = std::exchange(tracking(id).owner_counted, now);
  if (before != Handle{} && --owned_[before] == 0) owned_.erase(before);
  if (now != Handle{}) ++owned_[now];
}

void Population::remove_player(const Player& player) {
  if (!active()) return;
  const EntityId id = crowd_.entity_of(player);
  part(id);
  recount_owner(id);
  passers.push_back(tracking(id).handle);
  ids_by_handle_.erase(tracking(id).handle);
  players.remove(id);
  carrying_players_.erase(id);
  // The crowd announces its end, and frees its id.
  tracking(id) = {};
}

void Population::remove(EntityId id) {
  part(id);
  settle(id);
}

void Population::settle(EntityId id) {
  const Entity& entity = (*this)[id];
  Tracking& known = tracking(id);
  enlist(changed, known.listed_changed, id);
  if (known.handle != entity.handle) {
    recount_owner(id);
    context_.note_news_of(id);
    ids_by_handle_.erase(std::exchange(known.handle, entity.handle));
    if (entity.handle != Handle{}) ids_by_handle_[entity.handle] = id;
  }
  if (entity.handle == Handle{}) return things.remove(id);

  Body& body = state(id).body;
  body.carried = entity.attachment.has_value();
  if (is_player(entity.handle) && entity.riders.empty()) carrying_players_.erase(id);
  if (is_player(entity.handle) && !entity.riders.empty()) carrying_players_.insert(id);
  note_move(id);
  wake(id);
  carry_riders(id);
  if (known.is_copy) return;
  if (const double seconds = kind_of(id).think_seconds; seconds > 0 && known.think_at == 0) {
    // Those that are made together think in turns.
    known.think_at = context_.tick + 1 + value_of(id) % context_.ticks_for(seconds);
    set_alarm(id, known.think_at);
  }
  if (entity.despawn_at != 0) set_alarm(id, entity.despawn_at);
}

void Population::redescribe(EntityId id) {
  context_.note_news_of(id);
  tracking(id).needs_describing = true;
  enlist(changed, tracking(id).listed_changed, id);
}

void Population::note_move(EntityId id) {
  if (is_player((*this)[id].handle)) return players.place(id, state(id).body.feet);
  things.place(id, state(id).body.feet);
  enlist(moved, tracking(id).listed_moved, id);
  if (kind_of(id).persistent) enlist(unsaved, tracking(id).listed_unsaved, id);
}

void Population::wake(EntityId id) {
  if (!is_player((*this)[id].handle) && !tracking(id).is_copy) enlist(awake, tracking(id).awake, id);
}

void Population::carry_riders(EntityId vehicle) {
  const EntityState& below = state(vehicle);
  for (const EntityId rider : (*this)[vehicle].riders) {
    // While a transaction is being undone, the two may not agree yet.
    const std::optional<Attachment>& attachment = (*this)[rider].attachment;
    if (!attachment || attachment->parent != vehicle) continue;
    state(rider).body = {.feet = kept_in_world(below.body.feet + turned_by(below.look, attachment->offset)),
                         .carried = true};
    note_move(rider);
    carry_riders(rider);
  }
}

void Population::set_alarm(EntityId id, Tick tick) {
  tick = std::max(tick, context_.tick + 1);
  Tick& alarm = tracking(id).alarm_at;
  if (alarm > context_.tick && alarm <= tick) return;
  alarms_[alarm = tick].push_back(id);
}

std::vector<EntityId> Population::take_alarms() {
  std::vector<EntityId> due;
  if (auto* listed = find_in(alarms_, context_.tick)) due = std::move(*listed);
  alarms_.erase(context_.tick);
  std::erase_if(due, [this](EntityId id) {
    const bool stands = holds(id) && tracking(id).alarm_at == context_.tick;
    if (stands) tracking(id).alarm_at = 0;
    return !stands;
  });
  return due;
}

}  // namespace worldhold::sim
