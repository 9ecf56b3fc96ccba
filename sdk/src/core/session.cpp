#include "session.hpp"

#include <algorithm>

namespace worldhold::sdk {
namespace {

/// A payload carries no more inputs than this, so a longer pause is not made up for.
constexpr auto catch_up_ticks_max = static_cast<int>(protocol::RecentInputs::count_max);

}  // namespace

Session::Session(const wh_transport& transport, bool thin, Instant now)
    : client_({.thin = thin}), link_(transport, now), meshes_(client_), next_tick_(now) {}

void Session::update(wh_client* handle, Instant now) {
  if (state_ == WH_ENDED) return;
  link_.poll(handle, now);
  pass_on_events();
  if (const Body* body = client_.body()) {
    viewpoint_.corrected(*body, now);
    if (state_ != WH_PLAYING) enter(WH_PLAYING, {});
    link_.succeeded();
  }
  if (link_.is_open()) run_ticks(now);
  if (auto failure = link_.settle(now)) {
    client_.restart();
    pass_on_events();
    const wh_state trying = state_ == WH_CONNECTING ? WH_CONNECTING : WH_RESUMING;
    enter(failure->for_good ? WH_ENDED : trying, std::move(failure->reason));
  }
  meshes();
}

void Session::receive(Bytes payload, Instant now) {
  if (link_.is_open() && client_.receive(payload, now)) link_.heard(payload.size());
  meshes_.retry();
}

void Session::steer(const Input& input) {
  input_ = input;
  jump_pending_ |= (input.buttons & buttons::jump) != 0;
}

MeshQueue& Session::meshes() {
  for (const ChunkPos pos : client_.world().take_changed()) {
    meshes_.changed({0, pos});
    notices_.add_changed(pos);
  }
  for (const NodePos node : client_.world().horizon().take_changed()) meshes_.changed(node);
  return meshes_;
}

void Session::run_ticks(Instant now) {
  if (now < next_tick_) return;
  const MotionRules rules = client_.welcome() ? client_.welcome()->motion : MotionRules();
  const Duration tick = Duration(std::chrono::seconds(1)) / rules.ticks_per_second;
  next_tick_ = std::max(next_tick_, now - (catch_up_ticks_max - 1) * tick);
  const Instant first = next_tick_;
  for (; next_tick_ <= now; next_tick_ += tick) {
    Input input = input_;
    if (std::exchange(jump_pending_, false)) input.buttons |= buttons::jump;
    client_.steer(input);
    if (const Body* body = client_.body()) viewpoint_.stepped(*body, next_tick_, tick);
  }
  std::array<std::uint8_t, protocol::payload_bytes_max> payload;
  link_.send(Bytes(payload).first(client_.transmit(payload, now)), next_tick_ - first);
}

void Session::pass_on_events() {
  while (const auto event = client_.poll_event()) {
    if (const auto* dismissed = std::get_if<client::Dismissed>(&*event)) {
      link_.fail({dismissed->reason, true});
    } else if (std::holds_alternative<client::Entered>(*event) && client_.welcome()) {
      meshes_.start(*client_.welcome());
      notices_.add(client::MaterialsChanged{});
    } else if (const auto* queued = std::get_if<client::Queued>(&*event);
               queued != nullptr && queued->place != queue_place_) {
      enter(state_, "the server is full, and you are number " + std::to_string(queued->place) + " in its queue");
      queue_place_ = queued->place;
    } else if (std::holds_alternative<client::MaterialsChanged>(*event)) {
      meshes_.materials_changed();
    }
    notices_.add(*event);
  }
}

void Session::enter(wh_state state, std::string reason) {
  state_ = state;
  queue_place_ = 0;
  reason_ = std::move(reason);
  notices_.add(Notice{.kind = WH_EVENT_STATE, .code = static_cast<std::uint32_t>(state), .text = reason_});
}

}  // namespace worldhold::sdk
