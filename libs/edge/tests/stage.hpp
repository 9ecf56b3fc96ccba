#pragma once

#include <deque>
#include <map>

#include "worldhold/client/client.hpp"
#include "worldhold/edge/edge.hpp"
#include "worldhold/testing/faulty_link.hpp"

namespace worldhold::edge {

/// A real edge and real clients, with the test in the simulation's place: it writes the frames itself.
class Stage final : private Transport {
 public:
  struct Viewer {
    ClientId id;
    EntityId entity;
    testing::FaultyLink down, up;
    client::Client client;
    std::optional<std::string> closed;
    bool deaf = false;
  };

  static EdgeOptions usual_options() {
    return {.welcome = {.terrain = {.kind = TerrainKind::empty}, .entity_range_m = 128, .terrain_range_m = 64}};
  }
  explicit Stage(const EdgeOptions& options = usual_options()) : edge(options, MaterialTable()) {}

  EntityId add(VoxelPos at) {
    frame.avatars.push_back({.entity = EntityId{next_entity_++}, .body = {standing_in(at)}});
    return frame.avatars.back().entity;
  }
  Viewer& add_viewer(VoxelPos at) {
    const ClientId id = edge.connect({.name = "viewer"});
    frame.joined.push_back({edge.commands().joins.back().session, add(at), "viewer" + std::to_string(id)});
    return viewers.emplace_back(
        Viewer{id, frame.joined.back().entity, testing::FaultyLink(id), testing::FaultyLink(~id), client::Client()});
  }
  void remove(EntityId entity) {
    std::erase_if(frame.avatars, [entity](const EntityState& avatar) { return avatar.entity == entity; });
    frame.removed.push_back(entity);
  }

  /// Everyone runs at 5 m/s, and turns back at the sides of a square.
  void run_about(std::int64_t side_m) {
    for (EntityState& avatar : frame.avatars) {
      Body& body = avatar.body;
      if (body.velocity.x == 0)
        body.velocity = {static_cast<std::int16_t>(random.between(1, 180)), 0,
                         static_cast<std::int16_t>(random.between(-180, 180))};
      for (auto [along, speed] : {std::tie(body.feet.x, body.velocity.x), std::tie(body.feet.z, body.velocity.z)}) {
        along += speed;
        if (std::abs(along) > side_m * units_per_metre / 2)
          speed = static_cast<std::int16_t>(along > 0 ? -std::abs(speed) : std::abs(speed));
      }
      avatar.look.yaw += 300;
    }
  }

  void tick() {
    now += std::chrono::milliseconds(50);
    ++frame.tick;
    in_edge = true;
    edge.apply(frame);
    while (edge.transmit(*this, now, 7)) {
    }
    in_edge = false;
    frame = {.tick = frame.tick, .avatars = std::move(frame.avatars)};
    for (const ArchiveQuery& query : std::exchange(edge.queries(), {})) edge.answer({query});
    for (Viewer& viewer : viewers) {
      viewer.down.deliver(now, [&](Bytes payload) {
        ensure(viewer.deaf || viewer.client.receive(payload, now), "the edge's payloads parse");
      });
      viewer.up.send(Bytes(room_).first(viewer.client.transmit(room_, now)), now);
      viewer.up.deliver(now, [&](Bytes payload) {
        in_edge = true;
        if (!viewer.closed) edge.receive(viewer.id, payload);
        in_edge = false;
      });
    }
  }
  void ticks(int count) {
    for (int i = 0; i < count; ++i) tick();
  }

  /// For counting the edge's own allocations.
  static inline bool in_edge = false;

  Random random{1};
  Instant now{std::chrono::hours(1)};
  Frame frame;
  Edge edge;
  std::deque<Viewer> viewers;

 private:
  MutableBytes begin(ClientId /*client*/) override { return room_; }
  void finish(ClientId client, std::size_t size) override {
    in_edge = false;
    viewers[client].down.send(Bytes(room_).first(size), now);
    in_edge = true;
  }
  void close(ClientId client, std::string_view reason) override { viewers[client].closed = reason; }

  std::uint32_t next_entity_ = 0;
  Buffer room_ = Buffer(protocol::payload_bytes_max);
};

}  // namespace worldhold::edge
