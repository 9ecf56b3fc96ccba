#include <gmock/gmock.h>

#include <cstdlib>

#include "stage.hpp"
#include "worldhold/testing/support.hpp"

namespace {
std::size_t edge_allocations = 0;
}

[[gnu::noinline]] void* operator new(std::size_t size) {
  edge_allocations += worldhold::edge::Stage::in_edge ? 1 : 0;
  return std::malloc(size);
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }

namespace worldhold::edge {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;

void fill_square(Stage& stage, int viewers, int others, std::int32_t side_m) {
  const auto somewhere = [&] {
    return VoxelPos{stage.random.between(-side_m / 2, side_m / 2), 0, stage.random.between(-side_m / 2, side_m / 2)};
  };
  for (int i = 0; i < viewers; ++i) stage.add_viewer(somewhere());
  for (int i = 0; i < others; ++i) stage.add(somewhere());
}

void run_for(Stage& stage, int ticks, std::int32_t side_m) {
  for (int i = 0; i < ticks; ++i) {
    stage.run_about(side_m);
    stage.tick();
  }
}

/// How many of those in range the viewer does not show, and if `exactly`, show where they are.
int unseen_by(const Stage::Viewer& viewer, const Stage& stage, bool exactly) {
  const protocol::FinePos own = protocol::fine_of(viewer.client.body()->feet);
  int unseen = 0;
  for (const EntityState& avatar : stage.frame.avatars) {
    const protocol::FinePos pos = protocol::fine_of(avatar.body.feet);
    if (avatar.entity == viewer.entity || distance_squared(pos, own) > 4096 * 4096) continue;
    const client::Entity* seen = viewer.client.entities().find(avatar.entity);
    unseen += seen == nullptr || (exactly && !protocol::same_step(seen->pose.pos, pos, seen->step_bits)) ? 1 : 0;
  }
  return unseen;
}

TEST(Edge, ShowsAllOfARunningCrowdWithinTheBudget) {
  Stage stage;
  fill_square(stage, 4, 4000, 100);
  for (Stage::Viewer& viewer : stage.viewers)
    viewer.down.faults = viewer.up.faults = {.loss_percent = 2, .delay = 30ms};
  run_for(stage, 160, 100);
  const std::uint64_t bytes_before = stage.viewers[0].down.bytes_sent;
  for (int second = 0; second < 20; ++second) {
    run_for(stage, 20, 100);
    for (const Stage::Viewer& viewer : stage.viewers) ASSERT_EQ(unseen_by(viewer, stage, false), 0) << second;
  }
  EXPECT_LE((stage.viewers[0].down.bytes_sent - bytes_before) / 20, 24'000);
}

TEST(Edge, SharesEachEncodingAmongManyClients) {
  Stage stage;
  fill_square(stage, 200, 200, 40);
  run_for(stage, 60, 40);
  EXPECT_GT(stage.edge.counts().pages_sent, 30 * stage.edge.counts().pages_encoded);
}

TEST(Edge, WhatStandsStillCostsNothingOnceAcked) {
  Stage stage;
  fill_square(stage, 1, 600, 300);
  Stage::Viewer& viewer = stage.viewers[0];
  viewer.down.faults = viewer.up.faults = {.loss_percent = 30, .duplicate_percent = 5, .delay = 100ms, .jitter = 200ms};
  run_for(stage, 200, 300);
  stage.ticks(300);
  EXPECT_EQ(unseen_by(viewer, stage, true), 0);
  const std::uint64_t bytes_before = viewer.down.bytes_sent;
  stage.ticks(20);
  EXPECT_LT((viewer.down.bytes_sent - bytes_before) / 20, 40);
}

TEST(Edge, ALeaverGoesAtOnceAndAWalkerWhenOutOfRange) {
  Stage stage;
  const Stage::Viewer& viewer = stage.add_viewer({});
  const EntityId walker = stage.add({0, 0, 100});
  const EntityId near_leaver = stage.add({3, 0, 0});
  const EntityId far_leaver = stage.add({-110, 0, 0});
  stage.ticks(20);
  for (const EntityId entity : {walker, near_leaver, far_leaver})
    ASSERT_NE(viewer.client.entities().find(entity), nullptr);

  stage.remove(near_leaver);
  stage.remove(far_leaver);
  stage.ticks(4);
  EXPECT_EQ(viewer.client.entities().find(near_leaver), nullptr);
  EXPECT_EQ(viewer.client.entities().find(far_leaver), nullptr);

  for (int i = 0; i < 200; ++i) {
    stage.frame.avatars[1].body.feet.z += units_per_metre;
    stage.tick();
  }
  EXPECT_EQ(viewer.client.entities().find(walker), nullptr);
}

TEST(Edge, AllocatesNothingPerMessageOnceWarm) {
  Stage stage;
  fill_square(stage, 6, 100, 6);
  stage.ticks(5);
  std::uint64_t count = 0;
  const auto play = [&](int ticks) {
    for (int i = 0; i < ticks; ++i, ++count) {
      for (Stage::Viewer& viewer : stage.viewers) {
        viewer.client.steer({});
        static_cast<void>(viewer.client.edit({1, 1, 1}, materials::stone));
      }
      for (const EditVoxel& edit : stage.edge.commands().edits)
        stage.frame.outcomes.push_back({edit.session, edit.request});
      stage.edge.commands().clear();
      stage.frame.edits.push_back({1, materials::stone});
      stage.frame.changes.push_back({{}, {count == 0 ? 0U : 7U, count}, {7, count + 1}, count + 1, 0, 1});
      stage.frame.stored = count;
      run_for(stage, 1, 6);
    }
  };
  play(400);
  edge_allocations = 0;
  play(200);
  // Over 6,000 datagrams and messages. What remains is a list that reaches a new peak as the crowd shifts.
  EXPECT_LT(edge_allocations, 10);
  EXPECT_EQ(stage.viewers[0].client.world().voxel({1, 0, 0}), materials::stone);
}

TEST(Edge, ASilentClientGetsLittleAndCatchesUpWhenItSpeaks) {
  Stage stage;
  fill_square(stage, 2, 1000, 100);
  run_for(stage, 40, 100);
  Stage::Viewer& silent = stage.viewers[0];
  silent.up.faults.loss_percent = silent.down.faults.loss_percent = 100;
  const std::uint64_t bytes_before = silent.down.bytes_sent;
  run_for(stage, 400, 100);
  EXPECT_LT(silent.down.bytes_sent - bytes_before, 400 * protocol::payload_bytes_max / 5);
  silent.up.faults = silent.down.faults = {};
  stage.ticks(100);
  EXPECT_EQ(unseen_by(silent, stage, true), 0);
}

TEST(Edge, DropsAClientThatNeverAcksWithTheReason) {
  Stage stage;
  Stage::Viewer& viewer = stage.add_viewer({});
  const SessionId session = stage.frame.joined[0].session;
  viewer.up.faults.loss_percent = 100;
  for (int i = 0; i < 300 && !viewer.closed; ++i) {
    stage.frame.outcomes.assign(100, {session});
    stage.tick();
  }
  EXPECT_THAT(viewer.closed.value_or(""), HasSubstr("cannot keep up"));
  EXPECT_THAT(stage.edge.commands().leaves, ::testing::ElementsAre(session));
  EXPECT_EQ(stage.edge.counts().clients, 0);
}

TEST(Edge, DropsAClientWithEightMegabytesOfBacklog) {
  Stage stage;
  stage.add_viewer({}).up.faults.loss_percent = 100;
  stage.tick();
  int megabytes = 0;
  for (; megabytes < 12 && stage.edge.counts().dismissed == 0; ++megabytes) {
    stage.frame.facts.assign(1024, {"key", std::string(1024, 'x')});
    stage.tick();
  }
  EXPECT_EQ(megabytes, 8);
}

TEST(Edge, DropsAClientThatAsksForLandAndTakesNone) {
  for (const protocol::ClientMessage& want :
       {protocol::ClientMessage(protocol::WantChunk{{999, 0, 0}}), protocol::ClientMessage(protocol::WantNode{})}) {
    Stage stage;
    Stage::Viewer& viewer = stage.add_viewer({});
    viewer.up.faults.loss_percent = 100;
    viewer.deaf = true;
    stage.tick();
    protocol::MessagePool pool;
    protocol::Acks acks;
    protocol::LaneSender lane({protocol::Section::events, 1 << 20, 2 << 10});
    int asked = 0;
    for (; asked < 3000 && stage.edge.counts().dismissed == 0; ++asked) {
      Buffer bytes(protocol::payload_bytes_max);
      lane.push(pool.make<protocol::ClientMessage>(want));
      std::uint8_t* at = acks.write_header(bytes.data());
      bytes.resize(lane.write(at, bytes.data() + bytes.size(), acks.last_sent(), stage.now) - bytes.data());
      stage.edge.receive(viewer.id, bytes);
      if (asked % 500 == 0) stage.tick();
    }
    EXPECT_EQ(asked, 2561);
  }
}

TEST(Edge, TellsAClientWhyItsSessionEnded) {
  Stage stage;
  Stage::Viewer& viewer = stage.add_viewer({});
  const SessionId session = stage.frame.joined[0].session;
  stage.ticks(5);
  stage.remove(viewer.entity);
  stage.frame.ended.push_back({session, "signed in elsewhere"});
  stage.ticks(3);
  std::optional<client::Event> last;
  while (auto event = viewer.client.poll_event()) last = event;
  EXPECT_EQ(std::get<client::Dismissed>(last.value()).reason, "signed in elsewhere");
  EXPECT_TRUE(viewer.closed);
}

TEST(Edge, GivesNamesAndChat) {
  Stage stage;
  fill_square(stage, 2, 0, 10);
  client::Client& client = stage.viewers[0].client;
  stage.ticks(5);
  EXPECT_EQ(client.name_of(stage.viewers[1].entity), "");
  testing::must(client.say("<b>hi</b>"));
  stage.ticks(2);
  EXPECT_EQ(client.name_of(stage.viewers[1].entity), "viewer1");
  stage.frame.chat.push_back({"viewer0", stage.edge.commands().chat.at(0).text});
  stage.tick();
  std::optional<client::Event> last;
  while (auto event = stage.viewers[1].client.poll_event()) last = event;
  EXPECT_EQ(std::get<client::ChatLine>(last.value()).text, "<b>hi</b>");
}

TEST(Edge, CountsNoiseAndServesTheOthersAsBefore) {
  Stage stage;
  fill_square(stage, 2, 50, 50);
  stage.ticks(5);
  stage.viewers[1].down.faults.loss_percent = 100;
  for (int i = 0; i < 5000 && !stage.viewers[1].closed; ++i) {
    Buffer noise{static_cast<std::uint8_t>(i), static_cast<std::uint8_t>(i >> 8), 1, 0, 0};
    for (std::uint32_t n = 1 + stage.random.below(20); n > 0; --n)
      noise.push_back(stage.random.percent(70) ? stage.random.below(4) : stage.random.next());
    stage.edge.receive(stage.viewers[1].id, noise);
    if (i % 100 == 0) run_for(stage, 1, 50);
  }
  stage.ticks(10);
  EXPECT_GT(stage.edge.counts().malformed, 100);
  EXPECT_EQ(unseen_by(stage.viewers[0], stage, true), 0);
}

}  // namespace
}  // namespace worldhold::edge
