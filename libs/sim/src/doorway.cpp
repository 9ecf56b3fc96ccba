#include "doorway.hpp"

namespace worldhold::sim {
namespace {

constexpr std::uint32_t join_deadline_seconds = 30;
// Ground with this much room above it is under the open sky, and not on a floor of some build.
constexpr std::int32_t open_sky_metres = 32;
constexpr std::int32_t climb_metres_max = 4096;
constexpr SpawnOffset places_to_try[] = {{0, 0}, {3, 0}, {0, 3}, {-3, 0}, {0, -3}, {6, 6}, {-6, 6}, {-6, -6}, {6, -6}};
/// So that the load rises no faster than it is noticed.
constexpr std::uint32_t dequeued_a_second_max = 500;

}  // namespace

Doorway::Arrival* Doorway::arrival_of(SessionId session) {
  const std::size_t* index = find_in(index_of_session_, session);
  return index == nullptr ? nullptr : &arrivals_[*index];
}

void Doorway::join(std::vector<Join>& joins, bool crowded) {
  move_queue(crowded);
  for (Join& join : joins) {
    if (arrival_of(join.session) != nullptr || crowd_.player_of(join.session) != nullptr ||
        queued_.contains(join.session))
      continue;
    if (join.who.avatar == AvatarId{}) join.who.avatar = static_cast<AvatarId>(join.who.account);
    const bool takes_over = arriving_as_.contains(join.who.avatar) || crowd_.player_of(join.who.avatar) != nullptr;
    if (takes_over || (!crowded && queued_.empty() && has_room())) {
      let_in(join);
      continue;
    }
    queued_.insert(join.session);
    context_.news.waiting.push_back({join.session, static_cast<std::uint32_t>(queued_.size())});
    queue_.push_back(std::move(join));
  }
}

void Doorway::move_queue(bool crowded) {
  for (std::uint32_t left = crowded ? 0 : dequeued_a_second_max / context_.ticks_in(1);
       left > 0 && !queue_.empty() && has_room(); queue_.pop_front()) {
    if (queued_.erase(queue_.front().session) == 0) continue;
    let_in(queue_.front());
    --left;
  }
  if (context_.tick % context_.ticks_in(1) != 0) return;
  std::erase_if(queue_, [this](const Join& join) { return !queued_.contains(join.session); });
  std::uint32_t place = 0;
  for (const Join& join : queue_) context_.news.waiting.push_back({join.session, ++place});
}

void Doorway::let_in(Join& join) {
  Arrival arrival{join.session, std::move(join.who), context_.tick + context_.ticks_in(join_deadline_seconds)};
  if (const SessionId* earlier = find_in(arriving_as_, arrival.who.avatar)) end(*earlier, taken_over);
  arrival.age = context_.progress.time_ms;
  fetch(arrival);
  index_of_session_[join.session] = arrivals_.size();
  arriving_as_[arrival.who.avatar] = join.session;
  arrivals_.push_back(std::move(arrival));
}

void Doorway::fetch(Arrival& arrival) {
  const Player* earlier = crowd_.player_of(arrival.who.avatar);
  // In a cluster the earlier session's server hands the avatar over first. Once fetched, it is given up to nobody.
  if (!tenure_.need(lock_of(handle_of(arrival.who.avatar)), arrival.fetched ? 0 : arrival.age) ||
      (earlier != nullptr && !crowd_.hosts(*earlier))) {
    arrival.fetched = false;
    arrival.avatar.reset();
  } else if (earlier != nullptr) {
    context_.news.ended.push_back({earlier->session, taken_over});
    arrival.role = earlier->role;
    arrival.avatar = take_out(*earlier);
    arrival.fetched = true;
  } else if (!std::exchange(arrival.fetched, true)) {
    context_.outbox.avatars.push_back({arrival.session, arrival.who.avatar});
    vault_.touch(inventory_of(arrival.who.avatar));
  }
}

void Doorway::receive(LoadedAvatar& loaded) {
  Arrival* arrival = arrival_of(loaded.session);
  if (arrival == nullptr || !arrival->fetched || arrival->avatar) return;
  if (!loaded.avatar) return end(loaded.session, loaded.avatar.error().message);
  arrival->avatar = std::move(*loaded.avatar);
  // A late save by a server that has been given up then counts for nothing.
  if (context_.in_cluster()) ++arrival->avatar->version.generation;
  if (!arrival->role) arrival->role = loaded.role;  // One that was set meanwhile is newer.
}

StoredAvatar Doorway::take_out(const Player& player) {
  trades_.cancel(player.stored.id);
  vault_.touch(inventory_of(player.stored.id)).owner = {};
  requests_.tell_game(handle_of(player.stored.id), happening::Left{handle_of(player.stored.id), player.name}, false);
  population_.remove_player(player);
  return crowd_.remove(player.session);
}

void Doorway::leave(SessionId session) {
  queued_.erase(session);
  if (Arrival* arrival = arrival_of(session)) {
    arrival->gone = true;
    arriving_as_.erase(arrival->who.avatar);
    index_of_session_.erase(session);
  } else if (const Player* player = crowd_.player_of(session); player != nullptr && crowd_.hosts(*player)) {
    take_out(*player);
  }
}

void Doorway::end(SessionId session, std::string reason) {
  leave(session);
  context_.news.ended.push_back({session, std::move(reason)});
}

void Doorway::end(AvatarId avatar, const std::string& reason) {
  if (const SessionId* session = find_in(arriving_as_, avatar)) end(*session, reason);
  if (const Player* player = crowd_.player_of(avatar)) end(player->session, reason);
}

void Doorway::set_role(AvatarId avatar, Role role) {
  if (const SessionId* session = find_in(arriving_as_, avatar)) arrival_of(*session)->role = role;
  if (Player* player = crowd_.player_of(avatar)) player->role = role;
}

void Doorway::turn_away(NodeId edge) {
  for (const Join& join : queue_) {
    if (tag_of(join.session) == tag_of(edge)) leave(join.session);
  }
  for (const Arrival& arrival : arrivals_) {
    if (!arrival.gone && tag_of(arrival.session) == tag_of(edge)) leave(arrival.session);
  }
}

void Doorway::end_all(const std::string& reason) {
  for (const Join& join : std::exchange(queue_, {})) end(join.session, reason);
  for (const Arrival& arrival : arrivals_) {
    if (!arrival.gone) end(arrival.session, reason);
  }
  while (!crowd_.states().empty()) end(crowd_.players().front().session, reason);
}

void Doorway::admit() {
  for (Arrival& arrival : arrivals_) {
    if (!arrival.gone) fetch(arrival);
    if (!arrival.gone && arrival.avatar) try_to_admit(arrival);
    if (!arrival.gone && context_.tick > arrival.deadline) {
      end(arrival.session, std::string(describe(Refusal::timed_out)));
    }
  }
  if (std::erase_if(arrivals_, [](const Arrival& arrival) { return arrival.gone; }) == 0) return;
  for (std::size_t index = 0; index < arrivals_.size(); ++index) index_of_session_[arrivals_[index].session] = index;
}

void Doorway::try_to_admit(Arrival& arrival) {
  ResidentHolder& inventory = vault_.touch(inventory_of(arrival.who.avatar));
  if (inventory.state == ResidentHolder::State::loading) return;
  if (inventory.state == ResidentHolder::State::unreadable) {
    return end(arrival.session, "the server cannot read your inventory just now");
  }
  std::optional<Position> feet = arrival.avatar->feet;
  if (!feet) {
    const SpawnOffset offset = arrival.who.first_spawn;
    if (const auto allowed = check_spawn_offset(offset, context_.options.limits); !allowed) {
      return end(arrival.session, allowed.error().message);
    }
    const std::optional<VoxelPos> ground = free_ground(offset);
    if (!ground) return;
    feet = standing_in(*ground);
  }
  leave(arrival.session);
  if (!crowd_.add({arrival.session, std::move(arrival.who.name), std::move(*arrival.avatar), *arrival.role,
                   arrival.who.account},
                  *feet)) {
    return end(arrival.session, "too many have joined in the last minute; try again in a moment");
  }
  inventory.owner = arrival.session;
  context_.news.inventories.push_back({arrival.session, {inventory.holder.items, inventory.holder.keys.next()}});
  if (!inventory.holder.stocked && !context_.options.starting_items.empty()) {
    requests_.add({{}, arrival.who.avatar, GrantStock{}});
  }
  population_.add_player(*crowd_.player_of(arrival.session));
  requests_.tell_game(handle_of(arrival.who.avatar), happening::Joined{handle_of(arrival.who.avatar)}, false);
}

std::optional<VoxelPos> Doorway::free_ground(SpawnOffset offset) {
  const VoxelPos spawn = context_.options.spawn;
  std::optional<VoxelPos> first;
  for (const SpawnOffset place : places_to_try) {
    const auto inside = [](std::int32_t axis) { return std::clamp(axis, 1 - world_limit, world_limit - 2); };
    VoxelPos ground{inside(spawn.x + offset.x + place.x), spawn.y, inside(spawn.z + offset.z + place.z)};
    if (!context_.options.spawn_is_set) ground.y = generator_.surface_height(ground.x, ground.z);
    const std::optional<VoxelPos> top = top_of_column(ground);
    if (!top || *top == ground) return top;
    if (!first) first = top;
  }
  return first;
}

std::optional<VoxelPos> Doorway::top_of_column(VoxelPos ground) {
  VoxelPos top = ground;
  const std::int32_t ceiling = std::min(ground.y + climb_metres_max, world_limit - 2);
  for (VoxelPos at = ground; at.y < std::min(top.y + open_sky_metres, ceiling); ++at.y) {
    const CollisionChunk* chunk = land_.collision(chunk_of(at));
    if (chunk == nullptr) return std::nullopt;
    if (chunk->solid.get(index_in_chunk(at))) top.y = at.y + 1;
  }
  return top;
}

}  // namespace worldhold::sim
