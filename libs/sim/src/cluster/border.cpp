#include "border.hpp"

namespace worldhold::sim {

namespace {

constexpr Tick occupied_every_ticks = 4, census_every_ticks = 5;

}  // namespace

void Border::receive(ClusterInbox& inbox, std::span<const LoadedChunk> chunks) {
  Context& context = objects_.context;
  for (const LoadedChunk& chunk : chunks) edits_.arrived(chunk.request);
  if (inbox.view) take(*std::exchange(inbox.view, std::nullopt));
  for (const Material& material : inbox.materials)
    ensure(context.materials.add(material).has_value(), "the material is valid");
  copy_to_end(context.news.new_materials, inbox.materials);
  copy_to_end(context.outbox.new_materials, inbox.materials);
  for (const SharedEntry& shared : inbox.entries) take(shared);
  for (const Grant& grant : inbox.grants) handover_.receive(grant);
  for (const Ask& ask : inbox.asks) handover_.receive(ask);
  move_to_end(unread_, inbox.letters);
  clear_all(inbox.materials, inbox.entries, inbox.grants, inbox.asks);
}

void Border::take(const SharedEntry& shared) {
  const auto& [key, value] = shared.entry;
  if (!objects_.recorder.supersedes(shared) || objects_.entries.set(key, value) == value) return;
  if (key.front() == value_of(Shelf::facts) && objects_.population.active())
    objects_.context.news.facts.push_back({key.substr(1), value});
  if (key.front() != value_of(Shelf::voxel_data)) return;
  const auto axis = [&shared](std::size_t place) {
    return static_cast<std::int32_t>(
        __builtin_bswap32(load<std::uint32_t>(bytes_of(shared.entry.key).data() + 1 + 4 * place)));
  };
  if (ResidentChunk* chunk = objects_.land.find({axis(0), axis(1), axis(2)})) chunk->carries_data.reset();
}

void Border::take(ClusterView view) {
  Context& context = objects_.context;
  residents_.review(tidings_);
  atlas_.set(std::move(view));
  if (!std::exchange(context.leads, atlas_.view().leader() == context.options.node)) handover_.look_for_dormant();
  std::vector<NodeId> gone;
  for (const auto& [id, neighbour] : neighbours_) {
    if (!atlas_.view().has(id)) gone.push_back(id);
  }
  for (const NodeId id : gone) bury(id);
  for (const Peer& peer : atlas_.view().members) {
    if (peer.id != context.options.node && neighbours_.try_emplace(peer.id, Neighbour{peer.is_command}).second)
      switchboard_.lines[peer.id].out.occupied = occupied_;
  }
  // Also of a server that came and went unseen.
  for (std::uint32_t index = 0; index < residents_.id_limit(); ++index) {
    const EntityId id{index};
    const Residents::Resident& resident = residents_[id];
    if (is_player(resident.handle) && atlas_.view().has_gone(resident.edge)) end(objects_.crowd.player_of(id)->session);
    if (resident.handle != Handle{} && resident.host != NodeId{} && atlas_.view().has_gone(resident.host))
      residents_.orphan(id);
  }
}

void Border::bury(NodeId server) {
  const bool was_command = neighbours_.extract(server).mapped().is_command;
  switchboard_.bury(server);
  edits_.bury(server);
  doorway_.turn_away(server);
  handover_.look_for_dormant();
  for (auto& [id, neighbour] : neighbours_) neighbour.owed_roll_call |= !was_command;
}

void Border::end(SessionId session) {
  residents_.end(session);
  switchboard_.pending.leaves.push_back(session);
}

void Border::forward(Commands& commands) {
  residents_.review(tidings_);
  switchboard_.take_own(commands, tidings_);
  switchboard_.route(commands);
  for (const SessionId session : commands.leaves) residents_.end(session);
  for (const auto& [id, line] : switchboard_.lines) {
    const Commands& out = line.out.commands;
    if (out.steering.size() + out.joins.size() + out.edits.size() + out.items.size() + out.acts.size() +
            out.chat.size() !=
        0)
      write(id, {}, {});
  }
}

void Border::begin_step(Commands& commands) {
  objects_.tenure.begin_tick();
  read_letters();
  commands.take(switchboard_.pending);
  handover_.take_up(tidings_, commands.leaves);
  switchboard_.route(commands);
  // One server starts the game, as one would alone. Whoever hears from a leader knows that it has.
  const auto leader = neighbours_.find(atlas_.view().leader());
  if (awaits_start_ && objects_.context.leads) requests_.tell_game({}, happening::Started{}, true);
  awaits_start_ &= !objects_.context.leads && (leader == neighbours_.end() || !leader->second.has_spoken);
}

void Border::end_step() {
  Context& context = objects_.context;
  residents_.review(tidings_);
  moves_.gather(tidings_);
  handover_.pass_on(tidings_);
  switchboard_.sort_out(tidings_);
  edits_.tell(tidings_.events);
  if (context.tick % context.ticks_in(10) == 0) residents_.forget_old();
  if (context.leads && context.tick % census_every_ticks == 0)
    context.outbox.cluster.census = atlas_.census(objects_.crowd.all_states());
  const bool has_spread =
      context.tick % occupied_every_ticks == 0 && std::exchange(occupied_, moves_.occupied()) != occupied_;

  const Buffer tidings = to_bytes(tidings_);
  clear_all(tidings_.travellers, tidings_.departures, tidings_.left, tidings_.roles, tidings_.moves, tidings_.events);
  std::optional<std::vector<Traveller>> roll;
  for (auto& [id, neighbour] : neighbours_) {
    Aside& aside = switchboard_.lines.at(id).out;
    if (has_spread) aside.occupied = occupied_;
    if (std::exchange(neighbour.owed_roll_call, false)) {
      if (!roll) roll = residents_.describe_all();
      aside.roll_call = {*roll, std::exchange(neighbour.is_new, false) ? edits_.told() : 0};
    }
    write(id, tidings, moves_.for_peer(neighbour.occupied));
  }
}

void Border::finish() {
  read_letters();
  switchboard_.sort_out(tidings_);
  switchboard_.finish(objects_.context.news);
  edits_.finish(objects_.context.news);
}

bool Border::knows_everyone() const {
  return std::all_of(neighbours_.begin(), neighbours_.end(),
                     [](const auto& each) { return each.second.has_called_roll; });
}

bool Border::has_more_to_hand_over() {
  // It has yet to hear that it is being drained.
  if (atlas_.takes_regions(objects_.context.options.node)) return true;
  for (std::uint32_t id = 0; id < residents_.id_limit() && atlas_.view().leader() != NodeId{}; ++id) {
    if (host_of(EntityId{id}) == objects_.context.options.node) return true;
  }
  return false;
}

void Border::game_installed() {
  awaits_start_ = true;
  handover_.look_for_dormant();
  // Entities of kinds that it did not know were passed over.
  for (auto& [id, line] : switchboard_.lines) line.out.wants_roll_call = true;
}

void Border::end_reservation(std::uint32_t ticket, std::optional<ChunkBox> replaced) {
  for (const LockId lock : objects_.tenure.end_reservation(ticket)) {
    if (const auto chunk = chunk_under(lock); chunk && replaced) objects_.land.make_current(*chunk, std::nullopt);
    handover_.release(lock, {});
  }
  if (!replaced) return;
  edits_.replaced(*replaced);
  tidings_.events.replaced.push_back(*replaced);
}

}  // namespace worldhold::sim
