#include "mechanics.hpp"
#include <cmath>
#include "hits.hpp"

namespace worldhold::sim {
namespace {

constexpr Tick touch_every_ticks = 2;
constexpr std::uint32_t stuck_seconds = 3;
constexpr double gravity_metres = 28, fall_metres_max = 100;

}  // namespace

void Mechanics::prepare() {
  movers_.clear();
  any_touches_ = false;
  for (const EntityKind& kind : population_.kinds()) {
    movers_.emplace_back(MotionRules{.ticks_per_second = context_.options.motion.ticks_per_second,
                                     .smooth = context_.options.motion.smooth},
                         static_cast<std::int32_t>(kind.speed * 1000));
    any_touches_ |= kind.touches;
  }
}

void Mechanics::move_all() {
  if (!population_.active()) return;
  paths_.begin_tick();
  for (const EntityState& avatar : crowd_.states()) population_.players.place(avatar.entity, avatar.body.feet);
  for (const EntityId player : population_.carrying_players()) population_.carry_riders(player);

  std::swap(moving_, population_.awake);
  for (const EntityId id : moving_) {
    if (!population_.tracking(id).awake || population_.tracking(id).stepped == context_.tick) continue;
    population_.tracking(id).stepped = context_.tick;
    if (population_.holds(id) && move(id)) {
      population_.awake.push_back(id);
    } else {
      population_.tracking(id).awake = false;
    }
  }
  moving_.clear();

  if (!any_touches_) return;
  const std::span<const EntityState> avatars = crowd_.states();
  for (std::size_t index = context_.tick % touch_every_ticks; index < avatars.size(); index += touch_every_ticks)
    find_touches(avatars[index].entity);
}

bool Mechanics::move(EntityId id) {
  Entity& entity = population_[id];
  if (entity.attachment || population_.tracking(id).is_copy) return false;
  Body& body = entity.state.body;
  const Position before = body.feet;
  const Look faced = entity.state.look;
  bool in_motion = body.velocity != Velocity{};
  switch (population_.kind_of(id).physics) {
    case Physics::gliding:
      body.feet = kept_in_world(body.feet + Position{body.velocity.x, body.velocity.y, body.velocity.z});
      break;
    case Physics::walking:
      in_motion = walk(id, entity);
      break;
    case Physics::projectile:
      in_motion = !entity.landed && fly(id, entity);
  }
  if (body.feet == before && entity.state.look == faced) return in_motion;
  if (!trails_.has(id)) trails_.note(id, context_.tick - 1, before);
  population_.note_move(id);
  for (const EntityId rider : entity.riders) {
    if (!trails_.has(rider)) trails_.note(rider, context_.tick - 1, population_.state(rider).body.feet);
  }
  if (!entity.riders.empty()) population_.carry_riders(id);
  return true;
}

bool Mechanics::walk(EntityId id, Entity& entity) {
  if (entity.goal) paths_.pursue(id);
  if (!entity.path.empty()) follow_path(entity);
  Input input = entity.input;
  const auto driver = std::find_if(entity.riders.begin(), entity.riders.end(),
                                   [this](EntityId rider) { return population_[rider].drives; });
  if (driver != entity.riders.end()) input = crowd_.input_of(*driver);

  const Body before = entity.state.body;
  if (!movers_[entity.type].step(entity.state.body, input, land_)) return true;
  const bool is_steered = input.forward != 0 || input.right != 0;
  if (is_steered) entity.state.look = {input.look.yaw, 0};
  return is_steered || entity.state.body != before || entity.goal || driver != entity.riders.end();
}

void Mechanics::follow_path(Entity& entity) const {
  const Body& body = entity.state.body;
  const std::int64_t near_enough = units_per_metre / 5 + std::abs(body.velocity.x) + std::abs(body.velocity.z);
  Position gap = standing_in(entity.path.back()) - body.feet;
  if (std::abs(gap.x) < near_enough && std::abs(gap.z) < near_enough) {
    entity.path.pop_back();
    entity.stuck_at = 0;
  }
  if (entity.stuck_at == 0) entity.stuck_at = context_.tick + context_.ticks_in(stuck_seconds);
  if (context_.tick > entity.stuck_at) entity.path.clear();
  entity.input = {};
  if (entity.path.empty()) return;
  gap = standing_in(entity.path.back()) - body.feet;
  entity.input = {.forward = INT8_MAX, .look = look_along({static_cast<double>(gap.x), 0, static_cast<double>(gap.z)})};
}

bool Mechanics::fly(EntityId id, Entity& entity) {
  Body& body = entity.state.body;
  const double rate = context_.ticks_in(1);
  const double falling =
      body.velocity.y - population_.kind_of(id).gravity * gravity_metres * units_per_metre / (rate * rate);
  const double most = fall_metres_max * units_per_metre / rate;
  const Velocity next{body.velocity.x, static_cast<std::int16_t>(std::lround(std::clamp(falling, -most, most))),
                      body.velocity.z};
  const double length = std::hypot(next.x, next.y, next.z);
  if (length == 0) {
    body.velocity = {};
    return population_.kind_of(id).gravity != 0;
  }
  const Shot shot{
      body.feet, {next.x / length, next.y / length, next.z / length}, length / units_per_metre, entity.owner};
  bool missing = false;
  const std::optional<Hit> hit = first_hit(shot, land_, population_, trails_, missing);
  if (missing) return true;
  entity.state.look = look_along(shot.direction);
  body.feet = kept_in_world(hit ? hit->at : body.feet + Position{next.x, next.y, next.z});
  body.velocity = hit ? Velocity{} : next;
  entity.landed = hit.has_value();
  if (hit) contacts.push_back({entity.handle, entity.type, hit->entity, hit->voxel});
  return !hit;
}

void Mechanics::find_touches(EntityId player) {
  const Position feet = crowd_.state_of(player).body.feet;
  population_.things.around(feet, feet, population_.half_width_max() + body_half_width, [&](EntityId id) {
    const EntityKind& kind = population_.kind_of(id);
    if (!kind.touches) return;
    const Entity& entity = population_[id];
    const Position gap = feet - entity.state.body.feet;
    const auto across = static_cast<std::int64_t>(kind.type.width_m * units_per_metre / 2) + body_half_width;
    const auto height = static_cast<std::int64_t>(kind.type.height_m * units_per_metre);
    if (std::abs(gap.x) > across || std::abs(gap.z) > across || gap.y > height || gap.y < -body_height) return;
    Tick& last = population_.tracking(id).touched_at;
    if ((last != 0 && context_.tick - last < context_.ticks_in(1)) ||
        population_.root_of(id) == population_.root_of(player))
      return;
    last = context_.tick;
    contacts.push_back({entity.handle, entity.type, population_[player].handle, voxel_of(feet)});
  });
}

void Mechanics::stir(const ChunkBox& chunks) {
  const VoxelBox box{origin_of(chunks.min) - VoxelPos{1, 2, 1}, voxels_of(chunks.max).max + VoxelPos{1, 1, 1}};
  const auto wake = [&](EntityId id) {
    if (population_.kind_of(id).physics == Physics::walking && box.contains(voxel_of(population_[id].state.body.feet)))
      population_.wake(id);
  };
  if (chunks.min == chunks.max) return population_.things.around(standing_in(box.min), standing_in(box.max), 0, wake);
  for (std::uint32_t id = 0; id < population_.size(); ++id) {
    if (value_of(population_[EntityId{id}].handle) < 0) wake(EntityId{id});
  }
}

}  // namespace worldhold::sim
