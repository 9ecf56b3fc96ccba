#include "residents.hpp"

namespace worldhold::sim {

std::int64_t Residents::turn_of(Handle handle) {
  const std::optional<EntityId> id = find(handle);
  const Grave* grave = find_in(graves_, handle);
  return id ? (*this)[*id].turn : grave != nullptr ? grave->turn : 0;
}

void Residents::insist(Handle handle, std::int64_t turn) {
  const std::optional<EntityId> id = find(handle);
  if (!id || (*this)[*id].standing != Standing::here || turn < (*this)[*id].turn) return;
  (*this)[*id].turn = turn + 1;
  objects_.context.note_news_of(*id);
}

bool Residents::is_news(const Traveller& traveller, std::optional<EntityId> id) {
  const bool is_for_us = traveller.host == self_ && traveller.luggage;
  // A third server only repeats what it was told.
  if (traveller.host == self_ && !is_for_us) return false;
  const Player* player = id ? objects_.crowd.player_of(*id) : nullptr;
  const bool is_other_session = player != nullptr && player->session != traveller.visitor->session;
  if (id && (*this)[*id].standing == Standing::here) {
    if (is_other_session && is_for_us) objects_.context.news.ended.push_back({traveller.visitor->session, taken_over});
    insist(traveller.handle, traveller.turn);
    return false;
  }
  // Even if its session is over: the server that it is handed to has to save it.
  if (is_for_us && !is_other_session) return true;
  if (traveller.visitor &&
      (ended_.contains(traveller.visitor->session) || atlas_.view().has_gone(traveller.visitor->edge)))
    return false;
  // A departure has the turn of the last word before it.
  return traveller.turn >= turn_of(traveller.handle) + (id ? 0 : 1);
}

std::optional<EntityId> Residents::make_copy(const Traveller& traveller) {
  Population& population = objects_.population;
  std::optional<EntityId> id;
  if (const std::optional<Visitor>& visitor = traveller.visitor) {
    if (!objects_.crowd.add_copy({.session = visitor->session,
                                  .name = visitor->name,
                                  .stored = visitor->stored,
                                  .account = visitor->account},
                                 traveller.state))
      return std::nullopt;
    id = find(traveller.handle);
    population.add_player(*objects_.crowd.player_of(*id));
  } else if (const auto type = population.type_named(traveller.kind); type && (id = population.reserve())) {
    population[*id] = population.fresh(*id, traveller.handle, *type, traveller.state.body.feet);
  }
  if (id) add(*id, traveller.handle);
  return id;
}

void Residents::update_copy(EntityId id, const Traveller& traveller) {
  Resident& resident = (*this)[id];
  resident.turn = std::max(resident.turn, traveller.turn);
  set_standing(id, traveller.host == self_ ? Standing::arriving : Standing::elsewhere, traveller.host);
  const std::optional<Luggage> none;
  const std::optional<Luggage>& luggage = traveller.host == self_ ? traveller.luggage : none;
  if (const std::optional<Visitor>& visitor = traveller.visitor) {
    Player& player = *objects_.crowd.player_of(id);
    player.stored = visitor->stored;
    player.role = visitor->role;
    resident.edge = visitor->edge;
  }
  move(id, traveller.state);
  if (luggage) resident.summoned = luggage->summoned;
  if (luggage && traveller.visitor) objects_.crowd.resume(id, luggage->stride);

  Population& population = objects_.population;
  if (!population.active()) return;
  detach(id);
  Entity& entity = population[id];
  entity.steps = steps_from(population.kind_of(id).type, traveller.fields);
  entity.owner = traveller.visitor ? traveller.handle : traveller.owner;
  entity.hidden_from = traveller.hidden_from;
  if (luggage) {
    entity.landed = luggage->landed;
    entity.input = luggage->input;
    entity.despawn_at = luggage->despawn_in == 0 ? 0 : objects_.context.tick + luggage->despawn_in;
    entity.goal = luggage->goal;
    entity.path = luggage->path;
    entity.stuck_at = 0;
  }
  population.settle(id);
  population.redescribe(id);
}

void Residents::attach(EntityId id, const Traveller& traveller) {
  Population& population = objects_.population;
  const EntityId* vehicle = population.find(traveller.vehicle);
  // Words of different ages may disagree.
  if (vehicle == nullptr || (*this)[*vehicle].standing == Standing::here || population.root_of(*vehicle) == id) return;
  population[id].attachment = {*vehicle, traveller.offset};
  population[id].drives = traveller.drives;
  population[*vehicle].riders.push_back(id);
  population.settle(id);
  population.settle(*vehicle);
}

void Residents::detach(EntityId id) const {
  Population& population = objects_.population;
  if (!population.active() || !population[id].attachment) return;
  const EntityId vehicle = std::exchange(population[id].attachment, std::nullopt)->parent;
  std::erase(population[vehicle].riders, id);
  population.settle(vehicle);
  population.settle(id);
  population.redescribe(id);
}

std::vector<std::optional<EntityId>> Residents::meet(std::span<const Traveller> travellers) {
  std::vector<std::optional<EntityId>> ids;
  for (const Traveller& traveller : travellers) {
    std::optional<EntityId> id = find(traveller.handle);
    ids.emplace_back();
    if (!is_news(traveller, id)) continue;
    if (id && traveller.visitor && objects_.crowd.player_of(*id)->session != traveller.visitor->session) {
      remove_copy(*id);
      id.reset();
    }
    if ((ids.back() = id ? id : make_copy(traveller))) update_copy(*ids.back(), traveller);
  }
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (ids[i] && (*this)[*ids[i]].handle != travellers[i].handle) ids[i].reset();
    if (!ids[i]) continue;
    detach(*ids[i]);
    if (travellers[i].vehicle != Handle{}) attach(*ids[i], travellers[i]);
  }
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (ids[i] && (*this)[*ids[i]].handle != Handle{} && atlas_.view().has_gone((*this)[*ids[i]].host)) orphan(*ids[i]);
  }
  return ids;
}

void Residents::move(EntityId id, const EntityState& state) {
  Population& population = objects_.population;
  if (is_player(all_[value_of(id)].handle)) {
    objects_.crowd.move_copy(id, state);
  } else {
    population[id].state = {id, 0, state.body, state.look};
  }
  if (!population.active()) return;
  trails_.note(id, objects_.context.tick, state.body.feet);
  population.note_move(id);
}

void Residents::remove_copy(EntityId id) {
  if (const Player* player = objects_.crowd.player_of(id)) {
    const SessionId session = player->session;
    // Its edge may not have heard yet, and cannot go on without the entity.
    if (tag_of(session) == tag_of(self_) && !ended_.contains(session))
      objects_.context.news.ended.push_back({session, taken_over});
    objects_.population.remove_player(*player);
    objects_.crowd.remove(session);
  } else {
    objects_.population.remove(id);
  }
  bury((*this)[id]);
}

// At its own edge, a player's copy stays until the session is over.
void Residents::part(const Departure& departure) {
  const std::optional<EntityId> id = find(departure.handle);
  if (id && ((*this)[*id].edge == self_ || (*this)[*id].host == self_ || (*this)[*id].turn > departure.turn)) return;
  if (id) remove_copy(*id);
  Grave& grave = graves_[departure.handle];
  grave = {std::max(grave.turn, departure.turn), objects_.context.tick};
}

void Residents::end(SessionId session) {
  ended_[session] = objects_.context.tick;
  const Player* player = objects_.crowd.player_of(session);
  if (player != nullptr && (*this)[objects_.crowd.entity_of(*player)].host != self_ && !objects_.crowd.hosts(*player))
    remove_copy(objects_.crowd.entity_of(*player));
}

void Residents::orphan(EntityId id) {
  if (is_player((*this)[id].handle)) {
    detach(id);
    return set_standing(id, Standing::orphan, {});
  }
  forget(id);
}

void Residents::forget(EntityId id) {
  const Handle handle = (*this)[id].handle;
  remove_copy(id);
  graves_.erase(handle);
}

}  // namespace worldhold::sim
