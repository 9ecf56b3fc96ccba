#include "scene_checks.hpp"
#include "worldhold/sim/scene.hpp"

namespace worldhold {
namespace {

using sim::Entity;
using sim::Population;
using sim::require;

constexpr double speed_max = 100, nearby_metres_max = 256, projectile_seconds = 30;
constexpr std::size_t riders_max = 256, veil_max = 16'384;

std::optional<EntityId> id_of(sim::Transaction& transaction, Handle handle) {
  const EntityId* id = transaction.objects().population.find(handle);
  return require(transaction, id != nullptr, "expected an entity that is in the world") ? std::optional(*id)
                                                                                        : std::nullopt;
}

/// Runs `edit(Entity&, EntityState&)` as a change that can be undone.
template <class Edit>
void alter(sim::Transaction& transaction, Handle handle, const Edit& edit) {
  const std::optional<EntityId> id = id_of(transaction, handle);
  if (!id) return;
  Population& population = transaction.objects().population;
  edit(transaction.change(*id), population.state(*id));
  population.settle(*id);
}

Velocity per_tick(const sim::Context& context, Vector velocity) {
  const auto units = [&](double speed) {
    return static_cast<std::int16_t>(
        std::lround(std::clamp(speed, -speed_max, speed_max) * units_per_metre / context.ticks_in(1)));
  };
  return {units(velocity.x), units(velocity.y), units(velocity.z)};
}

Vector per_second(const sim::Context& context, Velocity velocity) {
  const double scale = static_cast<double>(context.ticks_in(1)) / units_per_metre;
  return {velocity.x * scale, velocity.y * scale, velocity.z * scale};
}

/// How many levels of riders it carries.
int height_of(Population& population, EntityId id) {
  int height = 0;
  for (const EntityId rider : population[id].riders) height = std::max(height, height_of(population, rider) + 1);
  return height;
}

}  // namespace

const std::vector<EntityKind>& Scene::kinds() const { return transaction_.objects().population.kinds(); }

Handle Scene::spawn(TypeId type, Position feet) {
  if (!require(transaction_, type != avatar_type && type < kinds().size(),
               "expected one of the game's own entity types") ||
      !sim::require_inside(transaction_, feet))
    return {};
  Population& population = transaction_.objects().population;
  if (!require(transaction_, !is_player(actor()) || population.owned_by(actor()) <= sim::owned_max,
               "a player owns at most 16,384 entities"))
    return {};
  const std::optional<EntityId> id = population.reserve();
  if (!require(transaction_, id.has_value(),
               "the world holds at most 500,000 entities, and makes at most 900,000 a minute"))
    return {};
  Entity& entity = transaction_.change(*id) = population.fresh(*id, population.new_handle(), type, feet);
  entity.owner = actor();
  const sim::Context& context = transaction_.objects().context;
  if (kinds()[type].physics == Physics::projectile)
    entity.despawn_at = context.tick + context.ticks_for(projectile_seconds);
  population.settle(*id);
  return entity.handle;
}

void Scene::despawn(Handle entity, double after_seconds) {
  if (!require(transaction_, !is_player(entity), "a player cannot be despawned: kick it") ||
      !sim::require_seconds(transaction_, after_seconds))
    return;
  const std::optional<EntityInfo> info = this->entity(entity);
  if (!info) return;
  const sim::Context& context = transaction_.objects().context;
  if (after_seconds > 0) {
    return alter(transaction_, entity,
                 [&](Entity& own, EntityState&) { own.despawn_at = context.tick + context.ticks_for(after_seconds); });
  }
  for (const Handle rider : info->riders) detach(rider);
  detach(entity);
  alter(transaction_, entity, [](Entity& own, EntityState&) { own = {}; });
}

std::optional<TypeId> Scene::type_of(Handle entity) {
  Population& population = transaction_.objects().population;
  const EntityId* id = population.find(entity);
  return id == nullptr ? std::nullopt : std::optional(population[*id].type);
}

std::optional<EntityInfo> Scene::entity(Handle entity) {
  const sim::Objects& objects = transaction_.objects();
  Population& population = objects.population;
  const EntityId* id = population.find(entity);
  if (id == nullptr) return std::nullopt;
  const Entity& own = population[*id];
  const EntityState& state = population.state(*id);
  EntityInfo info{own.type,   state.body.feet,      per_second(objects.context, state.body.velocity),
                  state.look, state.body.on_ground, own.goal || !own.path.empty(),
                  own.owner};
  if (own.attachment) info.vehicle = population[own.attachment->parent].handle;
  for (const EntityId rider : own.riders) info.riders.push_back(population[rider].handle);
  if (const sim::Player* player = objects.crowd.player_of(*id)) {
    info.name = player->name;
    info.role = player->role;
  }
  return info;
}

Handle Scene::seen_as(EntityId id) {
  Population& population = transaction_.objects().population;
  if (transaction_.objects().context.in_cluster() && acted_ != nullptr) {
    const auto& mentions = acted_->mentions;
    const auto named =
        std::find_if(mentions.begin(), mentions.end(), [id](const auto& each) { return each.first == id; });
    const EntityId* here = named == mentions.end() ? nullptr : population.find(Handle{named->second});
    if (here == nullptr) return {};
    id = *here;
  }
  return population.holds(id) && !population.hides(id, actor()) ? population[id].handle : Handle{};
}

std::vector<Handle> Scene::players() {
  std::vector<Handle> handles;
  for (const sim::Player& player : transaction_.objects().crowd.players())
    handles.push_back(handle_of(player.stored.id));
  transaction_.work += handles.size();
  return handles;
}

std::vector<Handle> Scene::nearby(Position centre, double metres, std::optional<TypeId> type) {
  if (!require(transaction_, metres >= 0 && metres <= nearby_metres_max, "expected a radius from 0 to 256 m") ||
      !sim::require_inside(transaction_, centre))
    return {};
  Population& population = transaction_.objects().population;
  const double radius = metres * units_per_metre;
  std::vector<std::pair<double, Handle>> found;
  const auto consider = [&](EntityId id) {
    ++transaction_.work;
    const Position gap = population.state(id).body.feet - centre;
    const auto squared = [](std::int64_t along) { return static_cast<double>(along) * static_cast<double>(along); };
    const double distance = squared(gap.x) + squared(gap.y) + squared(gap.z);
    if (distance <= radius * radius && type.value_or(population[id].type) == population[id].type)
      found.emplace_back(distance, population[id].handle);
  };
  if (type.value_or(avatar_type) == avatar_type)
    population.players.around(centre, centre, static_cast<std::int64_t>(radius), consider);
  if (type != avatar_type) population.things.around(centre, centre, static_cast<std::int64_t>(radius), consider);
  transaction_.work += static_cast<std::uint64_t>(metres * metres / 32) + 8 * found.size();
  std::sort(found.begin(), found.end());
  std::vector<Handle> handles(found.size());
  std::transform(found.begin(), found.end(), handles.begin(), [](const auto& each) { return each.second; });
  return handles;
}

double Scene::field(Handle entity, std::size_t index) {
  const std::optional<EntityId> id = id_of(transaction_, entity);
  Population& population = transaction_.objects().population;
  if (!id || !require(transaction_, index < population[*id].steps.size(), "expected a field of its type")) return 0;
  return population.kind_of(*id).type.fields[index].value_at(population[*id].steps[index]);
}

void Scene::set_field(Handle entity, std::size_t index, double value) {
  if (!sim::require_finite(transaction_, {value})) return;
  alter(transaction_, entity, [&](Entity& own, EntityState&) {
    if (require(transaction_, index < own.steps.size(), "expected a field of its type"))
      own.steps[index] = kinds()[own.type].type.fields[index].quantise(value);
  });
}

void Scene::teleport(Handle entity, Position feet) {
  if (!sim::require_inside(transaction_, feet)) return;
  detach(entity);
  alter(transaction_, entity, [&](Entity& own, EntityState& state) {
    state.body = {.feet = feet};
    own.path.clear();
  });
}

void Scene::push(Handle entity, Vector velocity) {
  if (!sim::require_finite(transaction_, velocity)) return;
  const sim::Context& context = transaction_.objects().context;
  alter(transaction_, entity, [&](Entity& own, EntityState& state) {
    if (own.attachment) return;
    const Vector before = per_second(context, state.body.velocity);
    state.body.velocity = per_tick(context, {before.x + velocity.x, before.y + velocity.y, before.z + velocity.z});
    state.body.on_ground &= velocity.y <= 0;
    own.landed = false;
  });
}

void Scene::set_velocity(Handle entity, Vector velocity) {
  if (!sim::require_finite(transaction_, velocity) ||
      !require(transaction_, !is_player(entity), "players move by themselves: push one"))
    return;
  alter(transaction_, entity, [&](Entity& own, EntityState& state) {
    const EntityKind& kind = kinds()[own.type];
    own.landed = false;
    own.goal.reset();
    own.path.clear();
    if (kind.physics != Physics::walking) {
      state.body.velocity = per_tick(transaction_.objects().context, velocity);
      return;
    }
    const double share = std::min(std::hypot(velocity.x, velocity.z) / kind.speed, 1.0);
    own.input = {.forward = static_cast<std::int8_t>(std::lround(share * INT8_MAX)),
                 .look = look_along({velocity.x, 0, velocity.z})};
  });
}

void Scene::face(Handle entity, Look look) {
  if (require(transaction_, !is_player(entity), "players turn by themselves"))
    alter(transaction_, entity, [&](Entity&, EntityState& state) { state.look = look; });
}

void Scene::go_to(Handle entity, VoxelPos goal) {
  if (!require(transaction_, in_world(goal), "expected a position inside the world")) return;
  transaction_.work += 1000;
  alter(transaction_, entity, [&](Entity& own, EntityState&) {
    if (require(transaction_, !is_player(entity) && kinds()[own.type].physics == Physics::walking,
                "only a walking entity finds its way"))
      own.goal = goal;
  });
}

void Scene::attach(Handle rider, Handle vehicle, Position offset, bool drives) {
  detach(rider);
  const std::optional<EntityId> above = id_of(transaction_, rider), below = id_of(transaction_, vehicle);
  if (!above || !below) return;
  Population& population = transaction_.objects().population;
  int depth = height_of(population, *above) + 1;
  for (EntityId link = *below; population[link].attachment; link = population[link].attachment->parent) ++depth;
  const std::int64_t farthest = std::max({std::abs(offset.x), std::abs(offset.y), std::abs(offset.z)});
  if (!require(transaction_, population.root_of(*below) != *above,
               "an entity cannot ride on itself, or on what rides on it") ||
      !require(transaction_, depth <= attachment_depth_max && population[*below].riders.size() < riders_max,
               "vehicles stack 8 deep, with 256 riders each") ||
      !require(transaction_, farthest <= attachment_offset_max, "expected an offset of at most 256 m")) {
    return;
  }
  alter(transaction_, rider, [&](Entity& own, EntityState&) {
    own.attachment = {*below, offset};
    own.drives = drives && is_player(rider);
  });
  alter(transaction_, vehicle, [&](Entity& own, EntityState&) { own.riders.push_back(*above); });
}

void Scene::detach(Handle rider) {
  const std::optional<EntityId> id = id_of(transaction_, rider);
  Population& population = transaction_.objects().population;
  if (!id || !population[*id].attachment) return;
  const EntityId vehicle = population[*id].attachment->parent;
  std::erase(transaction_.change(vehicle).riders, *id);
  transaction_.change(*id).attachment.reset();
  population.settle(vehicle);
  population.settle(*id);
}

void Scene::hide(Handle entity, Handle from_player, bool hidden) {
  if (!require(transaction_, is_player(from_player), "expected a player to hide it from")) return;
  alter(transaction_, entity, [&](Entity& own, EntityState&) {
    const auto place = std::lower_bound(own.hidden_from.begin(), own.hidden_from.end(), from_player);
    const bool is_hidden = place != own.hidden_from.end() && *place == from_player;
    if (is_hidden && !hidden) own.hidden_from.erase(place);
    if (!is_hidden && hidden &&
        require(transaction_, own.hidden_from.size() < veil_max, "an entity is hidden from at most 16,384 players"))
      own.hidden_from.insert(place, from_player);
  });
}

}  // namespace worldhold
