#include "worldhold/client/client.hpp"

namespace worldhold::client {
namespace {

constexpr std::size_t unanswered_edits_max = 256;
constexpr std::uint32_t names_asked_max = 32;
/// Bounds the memory of a host that never polls; the oldest go first.
constexpr std::size_t events_max = 4096;

auto not_in_world() { return fail(Errc::unavailable, "the player is not in the world yet"); }

}  // namespace

Client::Client(ClientOptions options) : session_(std::make_unique<Session>()), world_(options.thin) {}

void Client::restart() {
  for (const std::uint32_t request : session_->acts) report(ActAnswered{request});
  for (const auto& [key, value] : session_->facts) report(FactChanged{key});
  session_ = std::make_unique<Session>();
  world_.overlays().forget_session();
  world_.horizon().forget_session();
  while (!world_.predicted().empty()) report(EditUnanswered{*world_.settle(world_.predicted().front().request)});
  for (const ItemsAnswered& answer : belongings_.forget_session()) report(answer);
}

bool Client::receive(Bytes payload, Instant now) {
  now_ = now;
  return session_->connection.receive(payload, now, *this);
}

std::size_t Client::transmit(MutableBytes out, Instant now) {
  if (body() != nullptr) {
    for (const auto& want : world_.next_wants(focus(), terrain_range_m())) session_->connection.send(want);
    for (const auto& want : world_.horizon().next_wants(focus(), welcome()->motion.ticks_per_second))
      session_->connection.send(want);
  }
  return session_->connection.transmit(out, now);
}

void Client::steer(const Input& input) {
  look_ = input.look;
  if (body() != nullptr) session_->prediction->step(session_->connection.steer(input), input, world_);
}

Result<std::uint32_t> Client::edit(VoxelPos pos, MaterialId material) {
  if (body() == nullptr) return not_in_world();
  if (!in_world(pos)) return fail(Errc::invalid_argument, std::string(describe(Refusal::outside_world)));
  if (material >= world_.materials().size()) {
    return fail(Errc::invalid_argument, std::string(describe(Refusal::unknown_material)));
  }
  if (world_.predicted().size() == unanswered_edits_max) {
    return fail(Errc::unavailable, "too many edits are waiting for the server's answer");
  }
  const protocol::Edit edit{++last_request_, pos, material};
  world_.predict(edit);
  session_->connection.send(edit);
  return edit.request;
}

Result<std::uint32_t> Client::sculpt(const Brush& brush) {
  if (body() == nullptr) return not_in_world();
  // The server has the last word on the radius, which is greater for an admin.
  const Refusal refusal = check_brush(brush, welcome()->brush_m == 0 ? 0 : brush_metres_max, world_.materials());
  if (refusal != Refusal::none) return fail(Errc::invalid_argument, std::string(describe(refusal)));
  if (session_->acts.size() >= unanswered_edits_max)
    return fail(Errc::unavailable, "too many edits are waiting for the server's answer");
  session_->acts.push_back(++last_request_);
  session_->connection.send(protocol::Sculpt{last_request_, brush});
  return last_request_;
}

Result<std::uint32_t> Client::use_items(ItemAction action) {
  if (body() == nullptr) return not_in_world();
  return belongings_.ask(++last_request_, std::move(action), session_->connection).map([&] { return last_request_; });
}

Result<void> Client::say(std::string_view text) {
  if (body() == nullptr) return not_in_world();
  if (text.size() > protocol::chat_bytes_max) {
    return fail(Errc::too_large, "a line of chat takes at most " + std::to_string(protocol::chat_bytes_max) + " bytes");
  }
  session_->connection.send(protocol::Say{text});
  return {};
}

std::string_view Client::name_of(EntityId entity) {
  if (const std::string* name = find_in(session_->names, entity)) return *name;
  if (entities().find(entity) != nullptr && session_->names_asked < names_asked_max) {
    ++session_->names_asked;
    session_->names[entity];
    session_->connection.send(protocol::WantName{entity});
  }
  return {};
}

std::optional<Event> Client::poll_event() {
  return events_.empty() ? std::nullopt : std::optional(events_.pop_front());
}

const Body* Client::body() const {
  const auto& prediction = session_->prediction;
  return prediction && prediction->body() ? &*prediction->body() : nullptr;
}

bool Client::land_complete() const {
  return body() != nullptr && world_.overlays().complete(voxel_of(body()->feet), terrain_range_m(),
                                                         [this](ChunkPos pos) { return world_.is_sealed(pos); });
}

void Client::report(Event event) {
  if (events_.size() == events_max) events_.pop_front();
  events_.push_back(std::move(event));
}

bool Client::on_state(const StateSections& state) {
  if (session_->prediction) session_->prediction->reconcile(state.own, world_);
  if (session_->welcome) session_->clock.heard(state.own.tick, now_);
  const bool decoded = session_->entities.apply(state, now_);
  // An id is used again, so a name is good only for as long as its entity is seen.
  auto& names = session_->names;
  for (auto name = names.begin(); name != names.end();) {
    name = entities().find(name->first) == nullptr ? names.erase(name) : std::next(name);
  }
  return decoded;
}

void Client::on_message(const protocol::ServerMessage& message) {
  std::visit(
      [this](const auto& fields) {
        if constexpr (requires(Overlays & overlays) { overlays.apply(fields); }) {
          world_.overlays().apply(fields);
        } else if constexpr (requires(Belongings & belongings) { belongings.apply(fields); }) {
          belongings_.apply(fields);
          report(BelongingsChanged{});
        } else {
          handle(fields);
        }
      },
      message);
}

void Client::handle(const protocol::Welcome& welcome) {
  if (welcome.motion.ticks_per_second < 10) return report(Dismissed{"the server named a tick rate under 10"});
  if (const auto started = world_.start(welcome.terrain); !started) return report(Dismissed{started.error().message});
  session_->welcome = welcome;
  session_->terrain_range_m = welcome.terrain_range_m;
  session_->prediction.emplace(welcome.motion);
  session_->entities.start(welcome);
  session_->clock = ServerClock(welcome.motion.ticks_per_second);
  belongings_.ask_again(session_->connection);
  report(Entered{});
}

void Client::handle(const protocol::Goodbye& goodbye) { report(Dismissed{std::string(goodbye.reason)}); }

void Client::handle(const protocol::Materials& materials) {
  world_.apply(materials);
  report(MaterialsChanged{});
}

void Client::handle(const protocol::Outcome& outcome) {
  const bool is_known = outcome.refusal != Refusal::unknown_outcome;
  if (const auto edit = world_.settle(outcome.request))
    report(is_known ? Event(EditAnswered{*edit, outcome.refusal, std::string(outcome.reason)}) : EditUnanswered{*edit});
  if (std::erase(session_->acts, outcome.request) != 0)
    report(is_known ? ActAnswered{outcome.request, outcome.refusal, std::string(outcome.reason)}
                    : ActAnswered{outcome.request});
  if (const auto answer = belongings_.settle(outcome, session_->connection)) report(*answer);
}

void Client::handle(const protocol::Chat& chat) { report(ChatLine{std::string(chat.name), std::string(chat.text)}); }

void Client::handle(const protocol::Name& name) {
  session_->names_asked -= session_->names_asked > 0 ? 1 : 0;
  if (std::string* asked = find_in(session_->names, name.entity)) *asked = name.name;
}

void Client::handle(const protocol::AssetsChanged& assets) {
  report(
      AssetsAnnounced{std::string(assets.url), {assets.public_key.begin(), assets.public_key.end()}, assets.version});
}

}  // namespace worldhold::client
