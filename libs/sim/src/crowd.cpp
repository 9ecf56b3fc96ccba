#include "crowd.hpp"

namespace worldhold::sim {
namespace {

/// A request that was lost twice on a slow link is about this late.
constexpr std::uint32_t request_lateness_seconds = 2;
constexpr std::uint32_t save_every_seconds = 4;
constexpr std::uint8_t credit_max = 12;
constexpr int steps_a_tick_max = 3;
// Inputs that may wait without credit. More would only be lag, from a client whose clock runs fast.
constexpr std::uint8_t backlog_max = 3;
constexpr Tick look_around_every_ticks = 8;
constexpr std::int32_t load_margin_metres = 4;

}  // namespace

bool Crowd::add(Player player, const Position& feet) {
  const Look look = player.stored.look;
  if (!add_copy(std::move(player), {.body = {.feet = feet}, .look = look})) return false;
  swap_places(states_.size() - 1, hosted_);
  context_.note_news_of(states_[hosted_].entity);
  load_ahead(states_[hosted_++].body);
  return true;
}

bool Crowd::add_copy(Player player, const EntityState& state) {
  const std::optional<EntityId> entity = ids_.take();
  if (!entity) return false;
  if (value_of(*entity) >= index_of_entity_.size()) index_of_entity_.resize(value_of(*entity) + 1);
  index_of_entity_[value_of(*entity)] = static_cast<std::uint32_t>(states_.size());
  sessions_[player.session] = *entity;
  avatars_[player.stored.id] = *entity;
  context_.news.joined.push_back({player.session, *entity, player.name});
  states_.push_back({*entity, state.input_sequence, state.body, state.look});
  steering_.push_back({.session = player.session});
  players_.push_back(std::move(player));
  return true;
}

void Crowd::swap_places(std::size_t one, std::size_t other) {
  if (one == other) return;
  std::swap(index_of_entity_[value_of(states_[one].entity)], index_of_entity_[value_of(states_[other].entity)]);
  std::swap(states_[one], states_[other]);
  std::swap(steering_[one], steering_[other]);
  std::swap(players_[one], players_[other]);
}

void Crowd::list_copy(std::size_t index) {
  const EntityId entity = states_[index].entity;
  listed_.resize(index_of_entity_.size());
  if (!listed_[value_of(entity)]) changed_copies_.push_back(entity);
  listed_[value_of(entity)] = true;
}

void Crowd::move_copy(EntityId entity, const EntityState& state) {
  const std::uint32_t index = index_of_entity_[value_of(entity)];
  states_[index] = {entity, state.input_sequence, state.body, state.look};
  list_copy(index);
}

Stride Crowd::let_go(EntityId entity) {
  swap_places(index_of_entity_[value_of(entity)], --hosted_);
  list_copy(hosted_);
  Steering& steering = steering_[hosted_];
  Stride stride{steering.credit, steering.last};
  for (; steering.queued > 0; steering.drop_oldest()) stride.inputs.push_back(steering.queue[steering.oldest]);
  steering.newest = 0;
  return stride;
}

void Crowd::resume(EntityId entity, const Stride& stride) {
  Steering& steering = steering_[index_of_entity_[value_of(entity)]];
  steering = {.session = steering.session,
              .credit = stride.credit,
              .last = stride.last,

              .newest = state_of(entity).input_sequence};
  for (const QueuedInput& queued : stride.inputs) steer({steering.session, entity, queued.sequence, queued.input});
}

void Crowd::take_up(EntityId entity, Tick ticks_missed) {
  swap_places(index_of_entity_[value_of(entity)], hosted_);
  steering_[hosted_].credit =
      static_cast<std::uint8_t>(std::min<Tick>(steering_[hosted_].credit + ticks_missed, credit_max));
  // A late save by its last server then counts for nothing.
  ++players_[hosted_].stored.version.generation;
  players_[hosted_].unsaved = true;
  load_ahead(states_[hosted_++].body);
}

void Crowd::list(std::vector<EntityState>& states) {
  states.assign(states_.begin(), states_.begin() + static_cast<std::ptrdiff_t>(hosted_));
  for (const EntityId entity : changed_copies_) {
    const std::uint32_t index = index_of_entity_[value_of(entity)];
    listed_[value_of(entity)] = false;
    if (index >= hosted_ && index < states_.size() && states_[index].entity == entity) states.push_back(states_[index]);
  }
  changed_copies_.clear();
}

StoredAvatar Crowd::remove(SessionId session) {
  const EntityId entity = sessions_.at(session);
  if (const std::uint32_t index = index_of_entity_[value_of(entity)]; index < hosted_) {
    save(index);
    swap_places(index, --hosted_);
  }
  swap_places(index_of_entity_[value_of(entity)], states_.size() - 1);
  StoredAvatar stored = std::move(players_.back().stored);
  states_.pop_back();
  steering_.pop_back();
  players_.pop_back();
  sessions_.erase(session);
  avatars_.erase(stored.id);
  ids_.release(entity);
  trails_.forget(entity);
  context_.news.removed.push_back(entity);
  context_.note_news_of(entity);
  return stored;
}

Player* Crowd::player_of(SessionId session) {
  const EntityId* entity = find_in(sessions_, session);
  return entity == nullptr ? nullptr : &players_[index_of_entity_[value_of(*entity)]];
}

Player* Crowd::player_of(AvatarId avatar) {
  const EntityId* entity = find_in(avatars_, avatar);
  return entity == nullptr ? nullptr : &players_[index_of_entity_[value_of(*entity)]];
}

Player* Crowd::player_of(EntityId entity) {
  if (value_of(entity) >= index_of_entity_.size()) return nullptr;
  const std::uint32_t index = index_of_entity_[value_of(entity)];
  return index < states_.size() && states_[index].entity == entity ? &players_[index] : nullptr;
}

void Crowd::steer(const Steer& steer) {
  if (value_of(steer.entity) >= index_of_entity_.size()) return;
  const std::uint32_t index = index_of_entity_[value_of(steer.entity)];
  if (index >= steering_.size() || steering_[index].session != steer.session) return;
  Steering& steering = steering_[index];
  // In a cluster, one that has come the long way round may be overtaken.
  if (context_.in_cluster() && steer.sequence <= steering.newest) return;
  steering.newest = steer.sequence;
  if (steering.queued == queue_size) steering.drop_oldest();
  steering.queue[(steering.oldest + steering.queued++) % queue_size] = {steer.sequence, steer.input};
}

void Crowd::move_all() {
  const Tick tick = context_.tick;
  for (std::size_t index = 0; index < hosted_; ++index) {
    Steering& steering = steering_[index];
    const bool look_around = (tick + index) % look_around_every_ticks == 0;
    steering.credit += steering.credit < credit_max ? 1 : 0;
    if (steering.queued > 0) {
      follow_inputs(steering, states_[index]);
    } else {
      drift(steering, states_[index], look_around);
    }
    if (look_around) load_ahead(states_[index].body);
    trails_.note(states_[index].entity, tick, states_[index].body.feet);
  }
  const Tick period = context_.ticks_in(save_every_seconds);
  for (std::size_t index = tick % period; index < hosted_; index += period) save(index);
}

void Crowd::follow_inputs(Steering& steering, EntityState& state) {
  steering.silent_ticks = 0;
  steering.at_rest = false;
  // One input may stay behind, which evens out the network's jitter.
  for (int steps = 0; steps < steps_a_tick_max && steering.credit > 0 && (steps == 0 || steering.queued > 1); ++steps) {
    const QueuedInput& next = steering.queue[steering.oldest];
    if (!mover_.step(state.body, next.input, land_)) return;
    state.input_sequence = next.sequence;
    state.look = next.input.look;
    steering.last = next.input;
    --steering.credit;
    steering.drop_oldest();
  }
  while (steering.credit == 0 && steering.queued > backlog_max) steering.drop_oldest();
}

void Crowd::drift(Steering& steering, EntityState& state, bool look_again) {
  // Inputs that are merely late should still find the body where their sender predicted it.
  if (steering.silent_ticks < context_.ticks_in(1) / 2) {
    ++steering.silent_ticks;
    return;
  }
  steering.last = {.buttons = static_cast<std::uint8_t>(steering.last.buttons & buttons::fly), .look = state.look};
  if (steering.at_rest && !look_again) return;
  const Body before = state.body;
  if (!mover_.step(state.body, steering.last, land_)) return;
  steering.at_rest = state.body == before;
  --steering.credit;
}

Eyes Crowd::eyes_on(const Player& player, VoxelPos target) {
  const auto index = static_cast<std::size_t>(&player - players_.data());
  Eyes eyes;
  const auto consider = [&](const Position& feet) {
    const VoxelPos eye = voxel_of({feet.x, feet.y + eye_height, feet.z});
    const bool is_new = std::find(eyes.rbegin(), eyes.rend(), eye) == eyes.rend();
    if (is_new && eyes.size() < Eyes::static_capacity && within(context_.options.limits.reach_metres, feet, target))
      eyes.push_back(eye);
  };

  Body body = states_[index].body;
  consider(body.feet);
  // The client is ahead by the inputs that still wait.
  const Steering& steering = steering_[index];
  for (int ahead = 0; ahead < std::min<int>(steering.queued, backlog_max); ++ahead) {
    if (mover_.step(body, steering.queue[(steering.oldest + ahead) % queue_size].input, land_)) consider(body.feet);
  }
  const EntityId entity = states_[index].entity;
  const Tick ticks =
      trails_.has(entity) ? std::min({context_.ticks_in(request_lateness_seconds), Trails::length, context_.tick}) : 0;
  for (Tick back = 1; back < ticks; ++back) consider(trails_.at(entity, context_.tick - back));
  return eyes;
}

void Crowd::load_ahead(const Body& body) {
  const VoxelPos here = voxel_of(body.feet);
  const auto travel = [&](std::int32_t speed) {
    return speed * static_cast<std::int32_t>(2 * look_around_every_ticks) / units_per_metre;
  };
  const VoxelBox path = VoxelBox{here, here}.with(
      here + VoxelPos{travel(body.velocity.x), travel(body.velocity.y), travel(body.velocity.z)});
  constexpr VoxelPos margin{load_margin_metres, load_margin_metres, load_margin_metres};
  chunks_of(VoxelBox{path.min - margin, path.max + margin}).for_each([&](ChunkPos chunk) { land_.collision(chunk); });
}

void Crowd::save(std::size_t index) {
  StoredAvatar& stored = players_[index].stored;
  const EntityState& state = states_[index];
  const bool changed =
      std::exchange(players_[index].unsaved, false) || stored.feet != state.body.feet || stored.look != state.look;
  if (context_.progress.fenced || !changed) return;
  stored.feet = state.body.feet;
  stored.look = state.look;
  stored.version = stored.version.next(context_.options.generation);
  context_.outbox.saves.push_back(stored);
}

void Crowd::save_all() {
  for (std::size_t index = 0; index < hosted_; ++index) save(index);
}

}  // namespace worldhold::sim
