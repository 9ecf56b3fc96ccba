#include "handover.hpp"

namespace worldhold::sim {

namespace {

/// If its edge has not found it a server by then, the session has ended unheard.
constexpr std::uint32_t orphan_seconds = 3;

}  // namespace

void Handover::receive(const Grant& grant) {
  objects_.tenure.receive(grant);
  if (const auto chunk = chunk_under(grant.lock)) objects_.land.make_current(*chunk, grant.version);
  if (const auto holder = holder_under(grant.lock); holder && objects_.vault.find(*holder) != nullptr)
    objects_.vault.touch(*holder);
}

void Handover::take_up(Tidings& tidings, std::vector<SessionId>& leaves) {
  adopt_orphans(tidings);
  std::erase_if(residents_.arriving, [&](EntityId id) {
    return residents_[id].standing != Residents::Standing::arriving || try_to_run(id, leaves);
  });
  if (objects_.population.active()) restore_dormant();
}

// Only its edge decides, so that there is one opinion.
void Handover::adopt_orphans(Tidings& tidings) {
  for (const EntityId id : std::exchange(residents_.orphans, {})) {
    const Residents::Resident& resident = residents_[id];
    if (resident.standing != Residents::Standing::orphan) continue;
    const NodeId host = resident.edge == self_ ? atlas_.host_for(value_of(id)) : NodeId{};
    if (host == NodeId{}) {
      const bool is_stale =
          resident.edge != self_ && objects_.context.tick - resident.since > objects_.context.ticks_in(orphan_seconds);
      is_stale ? residents_.forget(id) : residents_.orphans.push_back(id);
      continue;
    }
    Traveller traveller = residents_.describe(id);
    traveller.host = host;
    traveller.turn = std::max(traveller.turn + 1, objects_.context.progress.time_ms);
    traveller.luggage.emplace();
    switchboard_.give_up_requests(traveller.visitor->session);
    objects_.context.news.trades.push_back({traveller.visitor->session});
    residents_.meet({&traveller, 1});
    tidings.travellers.push_back(std::move(traveller));
  }
}

bool Handover::try_to_run(EntityId id, std::vector<SessionId>& leaves) {
  // A group runs as a whole, so it sheds any that only seem to belong to it.
  for (const EntityId member : residents_.group_of(id)) {
    const std::optional<Attachment> none;
    const std::optional<Attachment>& attachment =
        objects_.population.active() ? objects_.population[member].attachment : none;
    if (attachment && residents_[member].standing != residents_[attachment->parent].standing) residents_.detach(member);
  }
  const std::vector<EntityId> group = residents_.group_of(id);
  bool has_all = true;
  for (const EntityId member : group) {
    if (const auto lock = lock_under(member)) has_all &= objects_.tenure.need(*lock, 0);
  }
  if (!has_all) return false;
  for (const EntityId member : group) run(member, leaves);
  return true;
}

void Handover::run(EntityId id, std::vector<SessionId>& leaves) {
  Context& context = objects_.context;
  Residents::Resident& resident = residents_[id];
  const std::int64_t ms_on_its_way = std::max<std::int64_t>(context.progress.time_ms - resident.turn, 0);
  const auto ticks = static_cast<Tick>((ms_on_its_way * context.ticks_in(1) + 500) / 1000);
  ++counts_.all;
  counts_.late += ticks > 2 ? 1 : 0;
  ++resident.turn;
  residents_.set_standing(id, Residents::Standing::here, self_);
  context.note_news_of(id);
  if (is_player(resident.handle)) {
    objects_.crowd.take_up(id, std::max(ticks, 1U) - 1);
    const Player& player = *objects_.crowd.player_of(id);
    ResidentHolder& inventory = objects_.vault.touch(inventory_of(player.stored.id));
    inventory.owner = player.session;
    if (inventory.state == ResidentHolder::State::ready)
      context.news.inventories.push_back({player.session, {inventory.holder.items, inventory.holder.keys.next()}});
    if (residents_.has_ended(player, resident.edge)) leaves.push_back(player.session);
  }
  Population& population = objects_.population;
  if (!population.active()) return;
  if (const Tick due = population.tracking(id).think_at; due != 0) population.set_alarm(id, due);
  population.settle(id);
}

void Handover::restore_dormant() {
  const Context& context = objects_.context;
  Population& population = objects_.population;
  if (context.leads && context.tick >= dormant_due_) {
    // One that is missed only once may be new, with the word of it still on its way.
    std::vector<Handle> missed;
    objects_.entries.scan(key_on(Shelf::entities), {}, [&](const std::string& key, const std::string& value) {
      if (const Handle handle{number_in(key, 1)}; is_dormant(handle, value, population)) missed.push_back(handle);
      return true;
    });
    std::sort(missed.begin(), missed.end());
    dormant_.clear();
    std::set_intersection(missed.begin(), missed.end(), missed_.begin(), missed_.end(), std::back_inserter(dormant_));
    dormant_due_ = context.tick + (missed.size() > dormant_.size() ? 2 : context.ticks_in(10));
    missed_ = std::move(missed);
  }
  std::erase_if(dormant_, [&](Handle handle) {
    if (population.find(handle) == nullptr && !objects_.tenure.need(lock_of(handle), context.progress.time_ms))
      return false;
    restore_entity(context, handle, objects_.entries.get(key_of(handle)), population);
    return true;
  });
}

}  // namespace worldhold::sim
