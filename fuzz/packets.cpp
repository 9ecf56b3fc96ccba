// What a real edge and a real client make of each other's payloads. An input is several, each behind its length.
#include "parser.hpp"
#include "stage.hpp"

namespace worldhold::fuzz {
namespace {

using namespace std::chrono_literals;

template <class Use>
void for_each_payload(const std::string& input, const Use& use) {
  ByteReader in(bytes_of(input));
  for (int count = 0; count < 16 && !in.rest().empty(); ++count) {
    const Bytes payload = in.sized();
    if (!in.ok()) return;
    // A copy, so that reading past its end is noticed.
    use(Buffer(payload.begin(), payload.end()));
  }
}

/// A few ticks among a small crowd, as one side has sent them.
std::string overheard(bool of_server) {
  edge::Stage stage;
  edge::Stage::Viewer& viewer = stage.add_viewer({});
  for (int i = 0; i < 12; ++i) stage.add({9 * i, 0, i});
  testing::FaultyLink& link = of_server ? viewer.down : viewer.up;
  link.faults.delay = 1h;
  for (int tick = 0; tick < 6; ++tick) {
    stage.run_about(200);
    stage.tick();
    if (viewer.client.body() == nullptr) continue;
    viewer.client.steer({.forward = 127});
    (void)viewer.client.edit({1, 2, tick}, materials::brick);
    (void)viewer.client.say("hello");
    (void)viewer.client.act("wave", {"at", "you"}, {}, stage.now);
    viewer.client.world().horizon().need({root_level, {}}, true);
  }
  Buffer all;
  ByteWriter out(all);
  link.deliver(stage.now + 2h, [&](Bytes payload) { out.sized(payload); });
  return std::string(text_of(all));
}

void feed_edge(const std::string& input) {
  edge::Stage stage;
  edge::Stage::Viewer& viewer = stage.add_viewer({});
  viewer.up.faults.loss_percent = 100;
  viewer.deaf = true;
  stage.tick();
  for_each_payload(input, [&](const Buffer& payload) {
    if (!viewer.closed) stage.edge.receive(viewer.id, payload);
    stage.tick();
  });
}

void feed_client(const std::string& input) {
  client::Client client;
  Instant now{1h};
  Buffer room(protocol::payload_bytes_max);
  for_each_payload(input, [&](const Buffer& payload) {
    client.receive(payload, now += 50ms);
    client.steer({.forward = 127});
    client.transmit(room, now);
    client.entities().for_each([&](EntityId id, const client::Entity& entity) {
      client.entities().drawn_at(entity, now);
      client.fields_of(id);
    });
  });
}

}  // namespace

Parsers packet_parsers() {
  return {{"to-server", {{overheard(false)}, feed_edge}}, {"to-client", {{overheard(true)}, feed_client}}};
}

}  // namespace worldhold::fuzz
