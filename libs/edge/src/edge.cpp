#include "worldhold/edge/edge.hpp"

#include "bulletin.hpp"
#include "herald.hpp"
#include "packer.hpp"
#include "requests.hpp"
#include "simd.hpp"

namespace worldhold::edge {
namespace {

using Stage = Session::Stage;

/// Edits and chat are shed long before this, so only a client that has stopped acking reaches it.
constexpr std::size_t events_queued_max = 16384;
constexpr std::uint64_t event_bytes_queued_max = 8 << 20;
constexpr Tick goodbye_seconds = 2, idle_seconds = 30;

}  // namespace

/// The parts, and the sessions' comings and goings.
class Edge::State {
 public:
  State(const EdgeOptions& edge_options, const MaterialTable& materials)
      : options(edge_options), bulletin(sessions, pool, materials) {}

  void tell(Session& session, const protocol::ServerMessage& message) { session.link.events.push(pool.make(message)); }

  void welcome(Session& session, EntityId entity) {
    sessions.seat(session, entity);
    protocol::Welcome message = options.welcome;
    message.entity = entity;
    tell(session, message);
    bulletin.brief(session);
  }

  /// Takes the avatar out of the world, and the client out of all that it was watching.
  void withdraw(Session& session) {
    if (session.stage == Stage::leaving) return;
    session.stage = Stage::leaving;
    commands.leaves.push_back(session.id);
    session.pages.clear(crowd.grid);
    feeds.forget(session);
  }

  /// The connection stays until the client has acked the reason, or for a short while.
  void dismiss(Session& session, std::string reason) {
    if (session.stage == Stage::leaving) return;
    withdraw(session);
    tell(session, protocol::Goodbye{reason});
    session.reason = std::move(reason);
    session.close_at = crowd.tick() + goodbye_seconds * options.welcome.motion.ticks_per_second;
    ++counts.dismissed;
  }

  void serve(Session& session, Transport& transport, Instant now) {
    session.requests_this_tick = 0;
    if (session.stage == Stage::playing) {
      feeds.follow(session, voxel_of(crowd.state(session.entity).body.feet));
    }
    const protocol::LaneSender& events = session.link.events;
    if (events.messages_queued() > events_queued_max || events.backlog_bytes() > event_bytes_queued_max) {
      dismiss(session, "your connection cannot keep up");
    } else if (crowd.tick() - session.heard > idle_seconds * options.welcome.motion.ticks_per_second) {
      dismiss(session, "your client has been silent for 30 s");
    }
    packer.send(session, transport, now);
    session.notices.clear();
    if (session.stage == Stage::leaving && (session.link.events.idle() || crowd.tick() >= session.close_at)) {
      transport.close(session.client, session.reason);
      sessions.remove(session);
    }
  }

  EdgeOptions options;
  EdgeCounts counts;
  Commands commands;
  protocol::MessagePool pool;
  Sessions sessions{options.node, options.number};
  Crowd crowd{options.welcome.entity_range_m * protocol::fine_per_metre, options.welcome.motion.ticks_per_second};
  RecentChanges recent;
  Bulletin bulletin;
  SectorFeeds feeds{sessions, pool, recent, options.welcome.terrain_range_m, options.welcome.motion.ticks_per_second};
  ChunkSupply supply{sessions, pool, recent};
  NodeSupply nodes{sessions, pool, recent, options.welcome};
  Requests requests{crowd, feeds, supply, nodes, pool, commands};
  Herald herald{sessions, pool, crowd, feeds};
  Packer packer{options, crowd, pool};
  ClientId next_to_serve = UINT32_MAX;
};

Edge::Edge(const EdgeOptions& options, const MaterialTable& materials)
    : state_(std::make_unique<State>(options, materials)) {}
Edge::~Edge() = default;

ClientId Edge::connect(Identity who, Delivery delivery) {
  Session& session = state_->sessions.add();
  session.heard = state_->crowd.tick();
  for (auto* lane : {&session.link.events, &session.link.chunks}) {
    lane->limit_payload(state_->options.welcome.payload_bytes);
    if (delivery == Delivery::reliable) lane->trust_delivery();
  }
  state_->commands.joins.push_back({session.id, std::move(who)});
  return session.client;
}

void Edge::receive(ClientId client, Bytes payload) {
  Session& session = state_->sessions[client];
  const Requests::Verdict verdict = state_->requests.read(session, payload);
  if (verdict != Requests::Verdict::fine) ++state_->counts.malformed;
  if (verdict == Requests::Verdict::abusive)
    state_->dismiss(session, "your client sent a request that breaks the protocol");
}

void Edge::disconnect(ClientId client) {
  state_->withdraw(state_->sessions[client]);
  state_->sessions.remove(state_->sessions[client]);
}

Commands& Edge::commands() { return state_->commands; }
std::vector<ArchiveQuery>& Edge::queries() { return state_->recent.queries(); }

void Edge::answer(const ArchiveAnswer& answer) {
  if (answer.query.kind == ArchiveQuery::Kind::listing) {
    state_->feeds.answer(answer);
  } else if (answer.query.kind == ArchiveQuery::Kind::node) {
    state_->nodes.answer(answer);
  } else {
    state_->supply.answer(answer);
  }
  state_->recent.answered();
}

void Edge::apply(const Frame& frame) {
  State& state = *state_;
  state.crowd.apply(frame);
  state.bulletin.apply(frame);
  for (const Joined& joined : frame.joined) {
    if (Session* session = state.sessions.find(joined.session)) state.welcome(*session, joined.entity);
  }
  state.recent.apply(frame);
  state.feeds.apply(frame);
  state.supply.apply(frame);
  state.bulletin.pass_on(frame.chat);
  state.herald.apply(frame);
  for (const Ended& ended : frame.ended) {
    if (Session* session = state.sessions.find(ended.session)) state.dismiss(*session, ended.reason);
  }
  state.next_to_serve = 0;
}

bool Edge::transmit(Transport& transport, Instant now, std::size_t count) {
  State& state = *state_;
  if (state.next_to_serve == 0) state.packer.begin_tick();
  for (; count > 0 && state.next_to_serve < state.sessions.limit(); --count) {
    Session& session = state.sessions[state.next_to_serve++];
    // A crowd's sessions do not fit the caches, so the next are fetched while this one is served.
    if (state.next_to_serve + 2 < state.sessions.limit()) {
      prefetch(&state.sessions[state.next_to_serve + 2], sizeof(Session));
      state.sessions[state.next_to_serve + 1].pages.prefetch_schedule();
      state.sessions[state.next_to_serve].pages.prefetch_due(state.crowd.tick());
      state.sessions[state.next_to_serve].link.ticks.prefetch();
    }
    if (session.stage != Stage::vacant) state.serve(session, transport, now);
  }
  if (state.next_to_serve < state.sessions.limit()) return true;
  state.next_to_serve = UINT32_MAX;
  return false;
}

void Edge::announce(const protocol::AssetsChanged& assets) { state_->bulletin.announce(assets); }

void Edge::shed(int level) {
  state_->packer.shed(level);
  state_->feeds.shed(level);
}

EdgeCounts Edge::counts() const {
  EdgeCounts counts = state_->counts;
  counts.clients = state_->sessions.count();
  counts.pages_sent = state_->packer.pages_sent();
  counts.pages_encoded = state_->crowd.cache.encoded();
  return counts;
}

}  // namespace worldhold::edge
