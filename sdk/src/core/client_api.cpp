// The C functions for connecting, events, the player and entities.
#include <cmath>

#include "handle.hpp"

using namespace worldhold;

namespace {

static_assert(WH_JUMP == int{buttons::jump} && WH_SINK == int{buttons::sink} && WH_FLY == int{buttons::fly});

/// An entity that has not been heard of for this long after its glide has stopped.
constexpr std::chrono::milliseconds stopped_after{150};

double finite_or_zero(float value) { return std::isfinite(value) ? value : 0; }

std::int8_t stick_of(float value) {
  return static_cast<std::int8_t>(std::lround(std::clamp(finite_or_zero(value), -1.0, 1.0) * INT8_MAX));
}

long angle_of(float radians) {
  return std::lround(std::remainder(finite_or_zero(radians), sdk::turn_radians) / sdk::radians_per_look_step);
}

float speed_of(const client::Entity& entity, Instant now) {
  const Instant arrival = entity.glide_start + entity.glide_time;
  if (entity.glide_time <= Duration{} || now > arrival + stopped_after) return 0;
  const client::DrawnPose to = entity.drawn_at(arrival);
  const double metres = std::hypot(to.x - entity.glide_from.x, to.z - entity.glide_from.z);
  return static_cast<float>(metres / std::chrono::duration<double>(entity.glide_time).count());
}

}  // namespace

uint32_t wh_protocol_version() { return protocol::version; }

wh_client* wh_create(const wh_transport* transport, bool thin) {
  return new wh_client{.session = {*transport, thin, wh_client::now()}};
}

void wh_destroy(wh_client* client) { delete client; }

void wh_update(wh_client* client) { client->session.update(client, wh_client::now()); }

void wh_transport_received(wh_client* client, const uint8_t* payload, size_t size) {
  client->session.receive({payload, size}, wh_client::now());
}

void wh_transport_failed(wh_client* client, const char* reason, bool for_good) {
  client->session.link().fail({reason, for_good});
}

void wh_get_status(wh_client* client, wh_status* status) {
  sdk::Session& session = client->session;
  *status = {.state = static_cast<uint32_t>(session.state()),
             .reason = session.reason().c_str(),
             .bytes_received = session.link().bytes_received(),
             .bytes_sent = session.link().bytes_sent(),
             .round_trip_ms = std::chrono::duration<float, std::milli>(client->core().round_trip()).count(),
             .unsaved_edits = static_cast<uint32_t>(client->core().world().predicted().size()),
             .corrections = client->core().corrections(),
             .queue_place = session.queue_place(),
             .server_seconds = client->core().server_seconds(wh_client::now())};
}

const char* wh_last_error(wh_client* client) { return client->error.c_str(); }

bool wh_poll_event(wh_client* client, wh_event* event) {
  if (!client->session.notices().take(*event)) return false;
  std::string server = client->server.substr(0, client->server.find('#'));
  if (event->kind == WH_EVENT_ASSETS && !server.empty() && std::strstr(event->text, "://") == nullptr) {
    // No authority vouches for a pinned key, and assets are signed and hold no secret.
    if (server != client->server && server.starts_with("https")) server.erase(std::strlen("http"), 1);
    client->assets_url = server.substr(0, server.find_last_not_of('/') + 1) + "/" + event->text;
    event->text = client->assets_url.c_str();
  }
  return true;
}

void wh_steer(wh_client* client, const wh_input* input) {
  constexpr long straight_up = 1 << 14;
  client->session.steer(
      {.forward = stick_of(input->forward),
       .right = stick_of(input->right),
       .buttons = static_cast<std::uint8_t>(input->buttons & (WH_JUMP | WH_SINK | WH_FLY)),
       .look = {static_cast<std::uint16_t>(angle_of(input->yaw)),
                static_cast<std::int16_t>(std::clamp(angle_of(input->pitch), -straight_up, straight_up))}});
}

bool wh_get_player(wh_client* client, wh_player* player) {
  const auto feet = client->session.viewpoint().feet_at(wh_client::now());
  if (!feet) return false;
  auto [x, y, z] = *feet;
  const client::Client& core = client->core();
  // A rider sits where its vehicle is drawn, or the two would shake against each other.
  if (const auto seat =
          core.body() != nullptr && core.body()->carried ? core.entities().own_seat(wh_client::now()) : std::nullopt) {
    x = seat->x;
    y = seat->y;
    z = seat->z;
  }
  *player = {.x = x,
             .y = y,
             .z = z,
             .eye_y = y + double{eye_height} / units_per_metre,
             .on_ground = core.body() != nullptr && core.body()->on_ground,
             .may_fly = core.welcome() && core.welcome()->motion.flight,
             .builds_freely = core.welcome() && core.welcome()->free_building,
             .riding = core.body() != nullptr && core.body()->carried,
             .id = core.welcome() ? value_of(core.welcome()->entity) : WH_NO_ENTITY,
             .brush_m = core.welcome() ? core.welcome()->brush_m : 0U};
  return true;
}

bool wh_say(wh_client* client, const char* text) { return client->check(client->core().say(text)); }

const wh_entity* wh_entities(wh_client* client, size_t* count) {
  const Instant now = wh_client::now();
  client->entities.clear();
  client->core().entities().for_each([&](EntityId id, const client::Entity& entity) {
    const client::DrawnPose pose = client->core().entities().drawn_at(entity, now);
    const Attachment* seat = entity.attachment();
    client->entities.push_back({pose.x, pose.y, pose.z, pose.yaw, pose.pitch,
                                seat != nullptr ? 0 : speed_of(entity, now), value_of(id), entity.type(),
                                seat != nullptr ? value_of(seat->parent) : WH_NO_ENTITY});
  });
  *count = client->entities.size();
  return client->entities.data();
}

const char* wh_entity_name(wh_client* client, uint32_t id) {
  client->name = client->core().name_of(EntityId{id});
  return client->name.c_str();
}
