#include "border.hpp"

namespace worldhold::sim {

void Border::write(NodeId reader, const Buffer& tidings, std::vector<Buffer> passing) {
  Switchboard::Line& line = switchboard_.lines.at(reader);
  Aside& aside = line.out;
  Letter letter{.peer = reader, .passing = std::move(passing)};
  ByteWriter out(letter.lasting);
  out.sized(tidings);
  aside.tick = objects_.context.tick;
  move_to_end(aside.partners, line.trade_partners);
  write_field(out, aside);
  clear_all(aside.commands, aside.events, aside.partners, aside.overruled);
  aside.occupied.reset();
  aside.roll_call.reset();
  aside.wants_roll_call = false;
  objects_.context.outbox.cluster.letters.push_back(std::move(letter));
}

void Border::read_letters() {
  Context& context = objects_.context;
  residents_.review(tidings_);
  for (const Letter& letter : unread_) {
    const auto neighbour = neighbours_.find(letter.peer);
    if (neighbour == neighbours_.end()) continue;
    neighbour->second.has_spoken = true;
    switchboard_.lines.at(letter.peer).heard = context.tick;
    for (const Buffer& block : letter.passing) moves_.read(block, letter.peer, neighbour->second.ids);
    if (letter.lasting.empty()) continue;
    ByteReader in(letter.lasting);
    const Bytes common = in.sized();
    auto tidings = from_bytes<Tidings>(common);
    auto aside = from_bytes<Aside>(in.rest());
    if (!aside || (!tidings && !common.empty()) ||
        aside->partners.size() != aside->commands.items.size() + aside->events.trades.size()) {
      context.log("a letter from server " + std::to_string(value_of(letter.peer)) + " makes no sense, and is dropped");
      continue;
    }
    if (tidings) read(letter.peer, *tidings);
    read(letter.peer, *aside);
  }
  unread_.clear();
}

void Border::meet(NodeId writer, std::span<const Traveller> travellers) {
  const std::vector<std::optional<EntityId>> here = residents_.meet(travellers);
  std::vector<std::optional<EntityId>>& ids = neighbours_.at(writer).ids;
  for (std::size_t i = 0; i < here.size(); ++i) {
    const std::uint32_t theirs = value_of(travellers[i].state.entity) % (1 << entity_id_bits);
    if (theirs >= ids.size()) ids.resize(theirs + 1);
    ids[theirs] = here[i];
    if (const std::int64_t known = here[i] ? 0 : residents_.turn_of(travellers[i].handle);
        known >= travellers[i].turn && travellers[i].host == writer)
      switchboard_.lines.at(writer).out.overruled.push_back({travellers[i].handle, known});
    // A server that is new may have missed the end of a session.
    const std::optional<Visitor>& visitor = travellers[i].visitor;
    if (visitor && visitor->edge == objects_.context.options.node && switchboard_.is_over(visitor->session)) {
      tidings_.left.push_back(visitor->session);
      end(visitor->session);
    }
  }
}

void Border::read(NodeId writer, Tidings& tidings) {
  meet(writer, tidings.travellers);
  for (const Departure& departure : tidings.departures) residents_.part(departure);
  moves_.read(tidings.moves, writer, neighbours_.at(writer).ids);
  for (const SessionId session : tidings.left) end(session);
  for (const auto& [avatar, role] : tidings.roles) doorway_.set_role(avatar, role);
  edits_.hear(writer, tidings.events);
  switchboard_.hear(tidings.events);
}

void Border::read(NodeId writer, Aside& aside) {
  Neighbour& neighbour = neighbours_.at(writer);
  if (aside.occupied) neighbour.occupied = {aside.occupied->begin(), aside.occupied->end()};
  for (const auto& [handle, turn] : aside.overruled) residents_.insist(handle, turn);
  neighbour.owed_roll_call |= aside.wants_roll_call;
  if (const std::optional<RollCall>& roll = aside.roll_call) {
    neighbour.has_called_roll = true;
    meet(writer, roll->travellers);
    edits_.missed(writer, roll->told);
    HashSet<Handle> present;
    for (const Traveller& traveller : roll->travellers) present.insert(traveller.handle);
    for (std::uint32_t index = 0; index < residents_.id_limit(); ++index) {
      const Residents::Resident& resident = residents_[EntityId{index}];
      if (resident.host == writer && !present.contains(resident.handle)) residents_.orphan(EntityId{index});
    }
  }
  switchboard_.hear(aside);
}

}  // namespace worldhold::sim
