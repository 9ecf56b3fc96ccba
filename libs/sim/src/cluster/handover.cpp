#include "handover.hpp"

namespace worldhold::sim {

namespace {

constexpr Tick ask_lasts_ticks = 4, look_home_every_ticks = 4;
/// What a transaction has fetched is likely to be needed again.
constexpr std::uint32_t guest_stays_seconds = 3;
/// So that moving a region does not stall a tick.
constexpr std::size_t sent_home_a_tick_max = 256;

}  // namespace

std::optional<LockId> Handover::lock_under(EntityId id) {
  const Handle handle = residents_[id].handle;
  return is_player(handle) || objects_.population.kind_of(id).persistent ? std::optional(lock_of(handle))
                                                                         : std::nullopt;
}

/// Of those that run here.
std::optional<EntityId> Handover::entity_under(LockId lock) {
  std::optional<EntityId> id;
  if (const auto holder = holder_under(lock)) id = residents_.find(static_cast<Handle>(*holder));
  if (const auto thing = thing_under(lock)) id = residents_.find(Handle{*thing});
  return id && residents_[*id].standing == Residents::Standing::here ? id : std::nullopt;
}

// A read that is under way could arrive during a later tenure.
bool Handover::can_release(LockId lock) const {
  const auto holder = holder_under(lock);
  const ResidentHolder* resident = holder ? objects_.vault.find(*holder) : nullptr;
  return resident == nullptr || !resident->requested || resident->state != ResidentHolder::State::loading;
}

void Handover::release(LockId lock, NodeId to) {
  // With every lock, so that whoever goes on from this server's work sees the entries that it has written.
  Release release{.lock = lock, .to = to, .chunks = objects_.recorder.entries_record()};
  if (const auto pos = chunk_under(lock)) {
    if (const ResidentChunk* chunk = objects_.land.find(*pos))
      release.chunks = std::max(release.chunks, chunk->last_record);
  } else if (const auto holder = holder_under(lock)) {
    if (const ResidentHolder* resident = objects_.vault.find(*holder)) release.players = resident->last_record;
    release.avatars = !is_container(*holder) && !residents_.find(static_cast<Handle>(*holder));
    objects_.vault.let_go(*holder);
  } else {
    // It may stand for a receipt.
    release.players = thing_under(lock) ? 0 : objects_.context.last_record;
  }
  objects_.tenure.release(release);
}

bool Handover::send(EntityId id, const Ask& ask, Tidings& tidings) {
  const std::vector<EntityId> group = residents_.group_of(id);
  const bool summoned = ask.age != INT64_MAX;
  const auto is_kept = [&](EntityId member) {
    const Residents::Resident& resident = residents_[member];
    const bool stays = (resident.summoned &&
                        objects_.context.tick - resident.since < objects_.context.ticks_in(guest_stays_seconds)) ||
                       trades_.involves(avatar_of(resident.handle));
    return !objects_.tenure.yields(lock_of(resident.handle), ask) || !can_release(lock_of(resident.handle)) ||
           (stays && !summoned && atlas_.takes_regions(self_));
  };
  if (std::any_of(group.begin(), group.end(), is_kept)) return false;
  for (const EntityId member : group) {
    Residents::Resident& resident = residents_[member];
    resident.turn = std::max(resident.turn + 1, objects_.context.progress.time_ms);
    residents_.set_standing(member, Residents::Standing::elsewhere, ask.from);
    Luggage luggage{summoned};
    if (const Player* player = objects_.crowd.player_of(member)) {
      trades_.cancel(player->stored.id);
      requests_.recall(player->session, recalled_);
      luggage.stride = objects_.crowd.let_go(member);
    }
    if (objects_.population.active()) {
      const Entity& entity = objects_.population[member];
      const Tick tick = objects_.context.tick;
      luggage = {summoned,
                 entity.landed,
                 std::move(luggage.stride),
                 entity.input,
                 entity.despawn_at == 0 ? 0 : std::max(entity.despawn_at, tick + 1) - tick,
                 entity.goal,
                 entity.path};
    }
    tidings.travellers.push_back(residents_.describe(member));
    tidings.travellers.back().luggage = std::move(luggage);
    if (const auto lock = lock_under(member)) release(*lock, ask.from);
  }
  return true;
}

bool Handover::answer(const Ask& ask, Tidings& tidings) {
  if (!switchboard_.is_in_touch(ask.from)) return false;
  if (ask.entity != 0) {
    const auto id = entity_under(lock_of(Handle{ask.entity}));
    return id && send(*id, ask, tidings);
  }
  if (const auto id = entity_under(ask.lock)) return send(*id, ask, tidings);
  if (!objects_.tenure.yields(ask.lock, ask) || !can_release(ask.lock)) return false;
  release(ask.lock, ask.from);
  return true;
}

void Handover::send_home(Tidings& tidings) {
  std::size_t sent = 0;
  for (std::uint32_t index = objects_.context.tick % look_home_every_ticks;
       index < residents_.id_limit() && sent < sent_home_a_tick_max; index += look_home_every_ticks) {
    const EntityId id{index};
    if (residents_[id].handle == Handle{} || residents_[id].standing != Residents::Standing::here) continue;
    const Body& body = residents_.state(id).body;
    const NodeId home = body.carried ? self_ : atlas_.home_of(body.feet);
    if (home == self_ || objects_.context.progress.refusing != Refusal::none || !switchboard_.is_in_touch(home))
      continue;
    sent += send(id, {.from = home, .age = INT64_MAX}, tidings) ? 1 : 0;
  }
}

void Handover::summon() {
  std::vector<std::pair<Handle, Age>>& summoned = objects_.tenure.summoned;
  std::sort(summoned.begin(), summoned.end());
  for (std::size_t i = 0; i < summoned.size(); ++i) {
    const auto id =
        i == 0 || summoned[i].first != summoned[i - 1].first ? residents_.find(summoned[i].first) : std::nullopt;
    if (id && residents_[*id].standing == Residents::Standing::elsewhere)
      objects_.context.outbox.cluster.asks.push_back({.from = self_,
                                                      .to = residents_[*id].host,
                                                      .age = summoned[i].second,
                                                      .entity = value_of(summoned[i].first)});
  }
  summoned.clear();
}

void Handover::pass_on(Tidings& tidings) {
  const Context& context = objects_.context;
  summon();
  std::stable_sort(asks_.begin(), asks_.end(),
                   [](const auto& a, const auto& b) { return a.second.age < b.second.age; });
  // A lock goes to the oldest asker alone.
  HashSet<LockId> answered;
  std::erase_if(asks_, [&](const std::pair<Tick, Ask>& waiting) {
    const Ask& ask = waiting.second;
    const LockId lock = ask.entity != 0 ? lock_of(Handle{ask.entity}) : ask.lock;
    if (answered.contains(lock) || context.tick - waiting.first > ask_lasts_ticks) return true;
    return answer(ask, tidings) && answered.insert(lock).second;
  });
  send_home(tidings);
  switchboard_.route(recalled_);
  switchboard_.pending.take(recalled_);
  if (context.tick % context.ticks_in(2) != 0) return;
  for (const LockId lock : objects_.tenure.idle()) {
    entity_under(lock) || !can_release(lock) ? static_cast<void>(objects_.tenure.use(lock)) : release(lock, {});
  }
}

}  // namespace worldhold::sim
