#include "requests.hpp"

#include "worldhold/model/limits.hpp"
#include "worldhold/motion/path.hpp"

namespace worldhold::edge {
namespace {

using protocol::Section;

static_assert(protocol::chat_bytes_max == chat_bytes_max);

/// Inputs and requests together. An honest client that catches up after a pause stays well below it.
constexpr std::uint32_t requests_per_tick_max = 1024;

/// Answers stay queued until they are acked, which may be after the client has asked for the next ones.
bool wants_too_much(const Session& session) {
  return session.chunks_loading + session.link.chunks.messages_queued() >=
         8 * (protocol::chunks_wanted_max + protocol::nodes_wanted_max);
}

}  // namespace

Requests::Verdict Requests::read(Session& session, Bytes payload) {
  Link& link = session.link;
  ByteReader in(payload);
  const auto header = link.acks.read_header(in);
  if (!header) return Verdict::malformed;
  session.heard = crowd_.tick();
  // One that waits for its turn sends only acks, but for long enough that its numbers wrap.
  if (in.rest().empty()) link.acks.accept(header->sequence);
  // A flood is left unacked, so that nothing is lost and its sender slows down.
  if (header->repeated || session.stage != Session::Stage::playing ||
      session.requests_this_tick > requests_per_tick_max) {
    return Verdict::fine;
  }

  protocol::RecentInputs inputs;
  while (!in.rest().empty()) {
    const auto section = in.fixed<Section>();
    if (section == Section::inputs) {
      inputs = protocol::read_inputs(in);
    } else if (section == Section::events) {
      link.requests.read(in);
    } else {
      in.reject();
    }
  }
  if (!in.ok()) return Verdict::malformed;
  link.acks.accept(header->sequence);

  steer(session, inputs);
  while (const auto bytes = link.requests.next()) {
    ++session.requests_this_tick;
    const auto message = protocol::decode_client_message(*bytes);
    if (!message || !std::visit([&](const auto& fields) { return handle(session, fields); }, *message)) {
      return Verdict::abusive;
    }
  }
  return link.requests.broken() ? Verdict::abusive : Verdict::fine;
}

void Requests::steer(Session& session, const protocol::RecentInputs& inputs) {
  for (std::uint32_t back = inputs.count; back-- > 0;) {
    const std::uint32_t sequence = inputs.newest_sequence - back;
    if (sequence <= session.last_input) continue;
    session.last_input = sequence;
    ++session.requests_this_tick;
    commands_.steering.push_back({session.id, session.entity, sequence, inputs.newest_first[back]});
  }
}

bool Requests::handle(Session& session, const protocol::Edit& edit) {
  commands_.edits.push_back({session.id, edit.request, edit.pos, edit.material});
  return true;
}

bool Requests::handle(Session& session, const protocol::WantChunk& want) {
  if (wants_too_much(session)) return false;
  if (in_world(want.pos) && feeds_.watches(session, sector_of(want.pos))) {
    supply_.request(session, want);
  } else {
    session.link.chunks.push(pool_.make<protocol::ServerMessage>(protocol::ChunkUnavailable{want.pos}));
  }
  return true;
}

bool Requests::handle(Session& session, const protocol::WantName& want) {
  const std::string_view name = crowd_.hides(want.entity, session.entity) ? "" : crowd_.name(want.entity);
  session.link.events.push(pool_.make<protocol::ServerMessage>(protocol::Name{want.entity, name}));
  return true;
}

bool Requests::handle(Session& session, const protocol::Say& say) {
  commands_.chat.push_back({session.id, std::string(say.text)});
  return true;
}

bool Requests::handle(Session& session, const protocol::UseItems& use) {
  commands_.items.push_back({session.id, use.request, use.action});
  return true;
}

bool Requests::handle(Session& session, const protocol::Act& act) {
  if (!protocol::fits(act)) return false;
  commands_.acts.push_back({session.id, act.request, act.seen, act.look, act.name, act.arguments});
  return true;
}

bool Requests::handle(Session& session, const protocol::PathFound& found) {
  if (found.path && found.path->size() > path_steps_max) return false;
  commands_.paths.push_back({session.id, found.job, found.path});
  return true;
}

bool Requests::handle(Session& session, const protocol::Sculpt& sculpt) {
  commands_.edits.push_back({.session = session.id, .request = sculpt.request, .brush = sculpt.brush});
  return true;
}

bool Requests::handle(Session& session, const protocol::WantNode& want) {
  if (wants_too_much(session)) return false;
  nodes_.request(session, want);
  return true;
}

}  // namespace worldhold::edge
