#include <gmock/gmock.h>
#include "stage.hpp"
#include "worldhold/edge/governor.hpp"
#include "worldhold/testing/support.hpp"

namespace worldhold::edge {
namespace {

using namespace std::chrono_literals;

std::size_t in_view(const Stage::Viewer& viewer) {
  std::size_t count = 0;
  viewer.client.entities().for_each([&](EntityId, const client::Entity&) { ++count; });
  return count;
}

void add_crowd(Stage& stage, int count, std::int32_t side_m) {
  for (int i = 0; i < count; ++i)
    stage.add({stage.random.between(-side_m / 2, side_m / 2), 0, stage.random.between(-side_m / 2, side_m / 2)});
}

/// Of the nearest few, how old the stalest is.
Tick near_age(const Stage& stage, const Stage::Viewer& viewer, std::size_t count) {
  std::vector<std::pair<std::int64_t, Tick>> all;
  const protocol::FinePos own = protocol::fine_of(stage.frame.avatars[value_of(viewer.entity)].body.feet);
  for (const EntityState& other : std::span(stage.frame.avatars).subspan(1)) {
    const client::Entity* seen = viewer.client.entities().find(other.entity);
    all.emplace_back(distance_squared(protocol::fine_of(other.body.feet), own),
                     stage.frame.tick - (seen != nullptr ? seen->tick : 0));
  }
  std::sort(all.begin(), all.end());
  all.resize(count);
  return std::max_element(all.begin(), all.end(), [](auto a, auto b) { return a.second < b.second; })->second;
}

// Whatever does not fit, or is lost, has to go again: the last word on each gun is said once, and the loss goes on.
TEST(Packer, StoppedFiringAlwaysArrives) {
  for (const std::uint64_t seed : testing::seeds(12)) {
    Random random(seed);
    EdgeOptions options = Stage::usual_options();
    options.welcome.payload_bytes = static_cast<std::uint16_t>(
        seed % 3 == 0 ? protocol::payload_bytes_min
                      : random.between(protocol::payload_bytes_min, protocol::payload_bytes_max));
    options.bytes_per_second = std::array<std::uint32_t, 4>{4'000, 12'000, 24'000, 100'000}[seed % 4];
    SCOPED_TRACE("SIM_SEED=" + std::to_string(seed));
    Stage stage(options);
    Stage::Viewer& viewer = stage.add_viewer({});
    viewer.down.faults = viewer.up.faults = {20, 5, 50ms, 100ms};
    add_crowd(stage, 200, 30);

    std::vector<Buffer> fields(stage.frame.avatars.size());
    const auto describe = [&](std::uint32_t gun, bool firing) {
      fields[gun].assign(1 + gun % 32, firing ? static_cast<std::uint8_t>(random.between(1, 255)) : 0);
      stage.frame.described.push_back({EntityId{gun}, true, encode_details({.fields = fields[gun]})});
    };
    for (int tick = 0; tick <= 100; ++tick) {
      for (std::uint32_t gun = 1; gun < fields.size(); ++gun) {
        if (tick == 100 || random.percent(30)) describe(gun, tick < 100);
      }
      if (tick % 5 == 0)
        stage.frame.notices.push_back({.name = "bang", .data = std::string(250, '!'), .reliable = tick % 2 == 0});
      stage.run_about(30);
      stage.tick();
    }
    const auto stopped = [&] {
      std::size_t count = 0;
      viewer.client.entities().for_each([&](EntityId gun, const client::Entity& seen) {
        count += seen.details && seen.details->fields == fields[value_of(gun)] ? 1 : 0;
      });
      return count;
    };
    for (int tick = 0; tick < 1500 && stopped() < 200; ++tick) stage.tick();
    EXPECT_EQ(stopped(), 200);
    EXPECT_LE(std::max(viewer.down.largest, viewer.up.largest), options.welcome.payload_bytes);
  }
}

TEST(Packer, SpendsALargerBudgetInMoreDatagrams) {
  for (const std::uint32_t budget : {24'000, 40'000}) {
    EdgeOptions options = Stage::usual_options();
    options.welcome.payload_bytes = protocol::payload_bytes_min;
    options.bytes_per_second = budget;
    Stage stage(options);
    Stage::Viewer& viewer = stage.add_viewer({});
    add_crowd(stage, 5000, 100);
    for (int tick = 0; tick < 100; ++tick) {
      stage.run_about(100);
      stage.tick();
    }
    EXPECT_EQ(in_view(viewer), 5000);
    EXPECT_THAT(viewer.down.bytes_sent / 5, ::testing::AllOf(::testing::Gt(budget * 3 / 4), ::testing::Le(budget)));
    EXPECT_LE(viewer.down.largest, protocol::payload_bytes_min);
  }
}

TEST(Pace, AThinLinkKeepsItsNeighboursFreshBesideBulkAndRecovers) {
  Stage stage;
  Stage::Viewer& viewer = stage.add_viewer({});
  viewer.down.faults = {.delay = 50ms, .bits_per_second = 64'000};
  add_crowd(stage, 2000, 100);
  std::vector<Tick> ages;
  for (int tick = 0; tick < 800; ++tick) {
    if (tick == 200) stage.frame.notices.assign(10, {.name = "bulk", .data = std::string(4000, 'x')});
    stage.run_about(100);
    stage.tick();
    if (tick >= 200) ages.push_back(near_age(stage, viewer, 2));
  }
  std::sort(ages.begin(), ages.end());
  // Left unpaced, the link's queue would make everything 20 ticks old.
  EXPECT_LE(ages[ages.size() / 2], 4);
  EXPECT_LE(ages[ages.size() * 99 / 100], 10);
  int bulk = 0;
  while (const auto event = viewer.client.poll_event())
    bulk += std::holds_alternative<client::Happened>(*event) ? 1 : 0;
  EXPECT_EQ(bulk, 10);

  viewer.down.faults = {};
  for (int tick = 0; tick < 500; ++tick) {
    if (tick == 400) viewer.down.bytes_sent = 0;
    stage.run_about(100);
    stage.tick();
  }
  EXPECT_GT(viewer.down.bytes_sent / 5, 20'000);
  EXPECT_EQ(in_view(viewer), 2000);
}

TEST(Pace, RandomLossAndJitterAreNotTakenForCongestion) {
  Stage stage;
  Stage::Viewer& viewer = stage.add_viewer({});
  viewer.down.faults = viewer.up.faults = {30, 0, 100ms, 100ms};
  add_crowd(stage, 2000, 100);
  for (int tick = 0; tick < 400; ++tick) {
    stage.run_about(100);
    stage.tick();
  }
  EXPECT_GT(viewer.down.bytes_sent / 20, 20'000);
}

TEST(Packer, DropsAClientThatStopsReadingWithTheReason) {
  Stage stage;
  Stage::Viewer& deaf = stage.add_viewer({});
  Stage::Viewer& other = stage.add_viewer({});
  stage.ticks(5);
  deaf.deaf = true;
  for (int tick = 0; tick < 400 && !deaf.closed; ++tick) {
    stage.frame.notices.assign(100, {.name = "news"});
    stage.tick();
  }
  EXPECT_EQ(deaf.closed, "your connection cannot keep up");
  EXPECT_FALSE(other.closed);
}

TEST(Packer, DropsAClientAfterThirtySilentSeconds) {
  Stage stage;
  Stage::Viewer& viewer = stage.add_viewer({});
  stage.ticks(5);
  viewer.up.faults.loss_percent = 100;
  stage.ticks(29 * 20);
  EXPECT_FALSE(viewer.closed);
  stage.ticks(4 * 20);
  EXPECT_EQ(viewer.closed, "your client has been silent for 30 s");
}

TEST(Packer, SheddingCostsDistantDetailAndNotTheNeighbours) {
  Stage stage;
  Stage::Viewer& viewer = stage.add_viewer({});
  add_crowd(stage, 2000, 100);
  stage.edge.shed(Governor::level_max);
  for (int tick = 0; tick < 200; ++tick) {
    stage.run_about(100);
    stage.tick();
  }
  EXPECT_LT(viewer.down.bytes_sent / 10, 10'000);
  EXPECT_EQ(near_age(stage, viewer, 16), 0);
  EXPECT_EQ(in_view(viewer), 2000);
}

TEST(Governor, ShedsFirstThenQueuesAndRelaxesSlowly) {
  Governor governor;
  Instant now{1h};
  const auto work = [&](int percent, int seconds) {
    for (int tick = 0; tick < 20 * seconds; ++tick) governor.observe(500us * percent, now += 50ms);
  };
  work(85, 10);
  EXPECT_EQ(governor.level(), 0);
  work(100, 3);
  EXPECT_GT(governor.level(), 1);
  EXPECT_FALSE(governor.crowded());
  work(100, 2);
  EXPECT_TRUE(governor.crowded());
  work(85, 5);
  EXPECT_FALSE(governor.crowded());
  EXPECT_EQ(governor.level(), Governor::level_max);
  work(80, 4);
  EXPECT_EQ(governor.level(), Governor::level_max - 1);
  work(80, 7);
  EXPECT_EQ(governor.level(), 0);
}

}  // namespace

}  // namespace worldhold::edge
