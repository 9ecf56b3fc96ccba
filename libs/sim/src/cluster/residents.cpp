#include "residents.hpp"

namespace worldhold::sim {

namespace {

constexpr std::uint32_t remembered_seconds = 60;

}  // namespace

std::optional<EntityId> Residents::find(Handle handle) const {
  if (const Player* player = is_player(handle) ? objects_.crowd.player_of(avatar_of(handle)) : nullptr)
    return objects_.crowd.entity_of(*player);
  const EntityId* id = objects_.population.find(handle);
  return id == nullptr ? std::nullopt : std::optional(*id);
}

Handle Residents::handle_at(EntityId id) const {
  if (const Player* player = objects_.crowd.player_of(id)) return handle_of(player->stored.id);
  return objects_.population.holds(id) ? objects_.population[id].handle : Handle{};
}

EntityState& Residents::state(EntityId id) const {
  return objects_.population.active() ? objects_.population.state(id) : objects_.crowd.state_of(id);
}

std::vector<EntityId> Residents::group_of(EntityId id) const {
  Population& population = objects_.population;
  if (!population.active()) return {id};
  std::vector<EntityId> group{population.root_of(id)};
  for (std::size_t next = 0; next < group.size(); ++next) copy_to_end(group, population[group[next]].riders);
  return group;
}

void Residents::set_standing(EntityId id, Standing standing, NodeId host) {
  Resident& resident = (*this)[id];
  if (std::exchange(resident.standing, standing) != standing) {
    resident.since = objects_.context.tick;
    if (standing == Standing::arriving) arriving.push_back(id);
    if (standing == Standing::orphan) orphans.push_back(id);
  }
  resident.host = host;
  if (objects_.population.active()) objects_.population.tracking(id).is_copy = standing != Standing::here;
}

Residents::Resident& Residents::add(EntityId id, Handle handle) {
  if (value_of(id) >= all_.size()) all_.resize(value_of(id) + 1);
  return all_[value_of(id)] = {.handle = handle, .host = self_, .since = objects_.context.tick};
}

void Residents::bury(Resident& resident) {
  graves_[resident.handle] = {resident.turn, objects_.context.tick};
  resident = {};
}

void Residents::review(Tidings& tidings) {
  std::vector<EntityId>& ids = objects_.context.newsworthy;
  std::sort(ids.begin(), ids.end());
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  // First, since an avatar may have gone and come again.
  for (const EntityId id : ids) {
    Resident& resident = (*this)[id];
    if (resident.handle == Handle{} || resident.handle == handle_at(id)) continue;
    if (resident.standing == Standing::here) tidings.departures.push_back({resident.handle, resident.turn});
    bury(resident);
  }
  for (const EntityId id : ids) {
    const Handle handle = handle_at(id);
    if (handle == Handle{}) continue;
    if ((*this)[id].handle == Handle{}) {
      const Grave* grave = find_in(graves_, handle);
      Resident& resident = add(id, handle);
      resident.turn = std::max(objects_.context.progress.time_ms, grave != nullptr ? grave->turn + 1 : 0);
      if (const Player* player = objects_.crowd.player_of(id)) resident.edge = atlas_.edge_of(player->session);
    }
    if ((*this)[id].standing == Standing::here) tidings.travellers.push_back(describe(id));
  }
  ids.clear();
}

Traveller Residents::describe(EntityId id) {
  const Resident& resident = (*this)[id];
  Traveller traveller{resident.handle, resident.host, resident.turn, state(id)};
  if (const Player* player = objects_.crowd.player_of(id))
    traveller.visitor = {player->session, resident.edge, player->name, player->stored, player->role, player->account};
  Population& population = objects_.population;
  if (!population.active()) {
    traveller.fields = fields_in(traveller.visitor->stored);
    return traveller;
  }
  const Entity& entity = population[id];
  traveller.kind = population.kind_of(id).type.name;
  traveller.fields = name_fields(population.kind_of(id).type, entity.steps);
  traveller.owner = entity.owner;
  traveller.hidden_from = entity.hidden_from;
  if (!entity.attachment) return traveller;
  traveller.vehicle = population[entity.attachment->parent].handle;
  traveller.offset = entity.attachment->offset;
  traveller.drives = entity.drives;
  return traveller;
}

std::vector<Traveller> Residents::describe_all() {
  std::vector<Traveller> travellers;
  for (std::uint32_t id = 0; id < all_.size(); ++id) {
    if (all_[id].handle != Handle{} && all_[id].host == self_) travellers.push_back(describe(EntityId{id}));
  }
  return travellers;
}

void Residents::forget_old() {
  const auto is_old = [this](Tick then) {
    return objects_.context.tick - then > objects_.context.ticks_in(remembered_seconds);
  };
  for (auto grave = graves_.begin(); grave != graves_.end();)
    grave = is_old(grave->second.dug) ? graves_.erase(grave) : std::next(grave);
  for (auto ended = ended_.begin(); ended != ended_.end();)
    ended = is_old(ended->second) ? ended_.erase(ended) : std::next(ended);
}

}  // namespace worldhold::sim
