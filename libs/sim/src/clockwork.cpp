#include "clockwork.hpp"
#include "keepsakes.hpp"
#include "timers.hpp"

namespace worldhold::sim {
namespace {

constexpr std::uint32_t save_entities_seconds = 10;

SectorPos column_around(const Position& feet) { return regrid<sector_bits>(voxel_of({feet.x, 0, feet.z})); }

}  // namespace

void Clockwork::run() {
  const Context& context = objects_.context;
  if (referee_.game() == nullptr) return;
  if (context.tick % context.ticks_in(1) == 0) {
    HashSet<SectorPos> occupied;
    for (const EntityState& avatar : objects_.crowd.all_states()) occupied.insert(column_around(avatar.body.feet));
    watched_.clear();
    for (const SectorPos column : occupied) {
      SectorBox{column - SectorPos{1, 0, 1}, column + SectorPos{1, 0, 1}}.for_each(
          [this](SectorPos each) { watched_.insert(each); });
    }
  }
  fire_timers();
  std::vector<EntityId> due = objects_.population.take_alarms();
  // Those that have had to wait go first, or under a lasting overload they would never run.
  const auto has_waited = [&](EntityId id) { return objects_.population.tracking(id).think_at < context.tick; };
  if (std::any_of(due.begin(), due.end(), has_waited)) std::stable_partition(due.begin(), due.end(), has_waited);
  for (const EntityId id : due) ring(id);
  if (context.tick % context.ticks_in(save_entities_seconds) == 0 && context.progress.refusing == Refusal::none)
    save_entities();
}

void Clockwork::fire_timers() {
  if (objects_.context.progress.refusing != Refusal::none) return;
  // Those that are started meanwhile wait for the next tick, even if they are due.
  std::vector<std::pair<std::string, Handle>> due;
  HashMap<Handle, std::uint32_t> taken;
  objects_.entries.scan(key_on(Shelf::timers), {}, [&](const std::string& key, const auto&) {
    const TimerKey timer = TimerKey::in(key);
    if (timer.due_ms > objects_.context.progress.time_ms) return false;
    if (fires_here(timer.owner) && !referee_.overdrawn(timer.owner) && ++taken[timer.owner] <= transaction_effects_max)
      due.emplace_back(key, timer.owner);
    return true;
  });
  for (const auto& [key, owner] : due) {
    if (!referee_.overdrawn(owner)) fire(key, owner);
  }
}

bool Clockwork::fires_here(Handle owner) const {
  const Player* player = objects_.crowd.player_of(avatar_of(owner));
  return player != nullptr ? objects_.crowd.hosts(*player) : objects_.context.leads;
}

void Clockwork::fire(const std::string& key, Handle owner) {
  objects_.recorder.make_room();
  const auto fired = from_bytes<happening::TimerFired>(bytes_of(objects_.entries.get(key)));
  if (fired) {
    // It ends in its handler's transaction, so a crash neither loses it nor fires it twice.
    Transaction transaction(objects_, avatar_of(owner));
    transaction.age = TimerKey::in(key).due_ms;
    transaction.set_entry(key, {});
    referee_.handle(transaction, *fired);
    referee_.conclude(transaction);
    const Refusal refusal = transaction.refusal();
    if (!transaction.stopped() || transaction.parked() || refusal == Refusal::storage_behind ||
        refusal == Refusal::unreadable_items)
      return;
  }
  Transaction transaction(objects_, avatar_of(owner));
  transaction.set_entry(key, {});
  referee_.conclude(transaction);
}

void Clockwork::ring(EntityId id) {
  Population& population = objects_.population;
  const Tick tick = objects_.context.tick;
  if (!population.holds(id) || population.tracking(id).is_copy) return;
  if (const Entity& entity = population[id]; entity.despawn_at != 0 && entity.despawn_at <= tick) {
    Transaction transaction(objects_, avatar_of(entity.owner));
    Scene(transaction).despawn(entity.handle);
    return referee_.conclude(transaction);
  }
  if (const Tick due = population.tracking(id).think_at; due != 0 && due <= tick) think(id);
  if (!population.holds(id)) return;
  for (const Tick next : {population.tracking(id).think_at, population[id].despawn_at}) {
    if (next != 0) population.set_alarm(id, next);
  }
}

void Clockwork::think(EntityId id) {
  Population& population = objects_.population;
  const Context& context = objects_.context;
  const Tick next = context.tick + context.ticks_for(population.kind_of(id).think_seconds);
  Entity& entity = population[id];
  if (!watched(id)) {
    // A walker that went on would keep loading land that nobody sees.
    entity.input = {};
  } else if (referee_.overdrawn(entity.owner)) {
    return;
  } else {
    objects_.recorder.make_room();
    Transaction transaction(objects_, avatar_of(entity.owner));
    referee_.handle(transaction, happening::Thought{entity.handle, entity.type});
    transaction.secure();
    if (transaction.parked()) return;
    referee_.conclude(transaction);
  }
  population.tracking(id).think_at = next;
}

bool Clockwork::watched(EntityId id) {
  const EntityKind& kind = objects_.population.kind_of(id);
  return kind.physics != Physics::walking || watched_.contains(column_around(objects_.population.state(id).body.feet));
}

void Clockwork::save_entities() {
  Population& population = objects_.population;
  for (const EntityId id : std::exchange(population.unsaved, {})) {
    if (!std::exchange(population.tracking(id).listed_unsaved, false) || !population.holds(id) ||
        !population.kind_of(id).persistent || population.tracking(id).is_copy)
      continue;
    std::string key = key_of(population[id].handle);
    const std::string kept = keepsake_of(objects_.context, population, id);
    if (objects_.entries.set(key, kept) != kept) objects_.recorder.note_change(std::move(key));
  }
}

}  // namespace worldhold::sim
