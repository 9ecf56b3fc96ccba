#include <fmt/core.h>

#include "simulated_client.hpp"
#include "worldhold/base/random.hpp"

namespace worldhold::testing {
namespace {

using namespace std::chrono_literals;

struct Recovery : ::testing::Test, Site {};

void misbehave_at_random(Random& random, const Site& site, const assets::Get& get, Answer& answer) {
  if (answer.body.empty() || !random.percent(25)) return;
  const std::size_t somewhere = random.below(answer.body.size());
  switch (random.below(7)) {
    case 0:
      answer.stalls = true;
      [[fallthrough]];
    case 1:
      answer.breaks_at = somewhere;
      break;
    case 2:
      answer.body[somewhere] ^= 1;
      break;
    case 3:
      answer = {.status = 429, .retry_after_seconds = 2};
      break;
    case 4:
      answer = {.status = random.percent(50) && get.size != 0 ? 404 : 503};
      break;
    case 5:
      answer = right_answer(site.out, {get.path});
      break;
    default:
      if (get.size != 0) answer = right_answer(site.out, {get.path, get.offset / 4096 * 4096, get.size + 4096});
  }
}

TEST(RecoveryAtRandom, EveryVersionArrivesWholeThroughEveryFault) {
  for (const std::uint64_t seed : seeds(4)) {
    SCOPED_TRACE(fmt::format("replay with SIM_SEED={}", seed));
    Random random(seed);
    Site site;
    for (int version = 0; version < 4; ++version) {
      for (int i = 0; i < 150; ++i) {
        const std::string name = fmt::format("{}/{}", random.below(5), random.below(100));
        const std::size_t size = random.percent(1) ? random.below(900'000) : random.below(3000);
        site.put(name, random.percent(50) ? noise(random.below(200), size) : prose(random.next(), size));
        if (random.percent(10)) site.drop(name);
      }
      site.publish({.repack = random.percent(15), .threads = 2});
      if (random.percent(25)) continue;
      SimulatedClient client(site, random.percent(50) ? 1 << 20 : 1 << 30, {.attempts = 12, .seed = seed});
      client.fault = [&](const assets::Get& get, Answer& answer) { misbehave_at_random(random, site, get, answer); };
      client.fetcher->refresh(must(site.try_publish()).version);
      client.run_until([&] { return !client.fetcher->status().refreshing; });

      const auto all = client.begin({.scope = assets::Request::Scope::everything});
      const assets::JobId all_job = client.job;
      for (const auto& [name, bytes] : site.files) {
        if (!random.percent(5)) continue;
        const auto one = client.begin_asset(name, {static_cast<assets::Urgency>(random.below(4))});
        client.fetcher->reprioritise(all_job, {static_cast<assets::Urgency>(random.below(4))});
        client.run_for(30ms);
        if (random.percent(50)) {
          client.fetcher->cancel(client.job);
        } else {
          ASSERT_TRUE(same_files(client.finish(one).files, {{name, bytes}}));
        }
      }
      must(*client.finish(all).outcome);
      ASSERT_TRUE(same_files(all->files, site.files));
    }
  }
}

TEST_F(Recovery, ABlobThatAlwaysStallsFailsAlone) {
  fill("a", 50, 2000);
  publish();
  const auto [pack, at] = find(files["a/000020"]);
  SimulatedClient client(*this);
  client.fault = [&, pack = pack, at = at](const assets::Get& get, Answer& answer) {
    if (get.path.find(pack.filename()) == std::string::npos || get.offset > at + 10) return;
    answer.breaks_at = at + 10 - get.offset;
    answer.stalls = true;
  };
  const Haul all = client.fetch_all();
  EXPECT_EQ(all.files.size(), 49);
  EXPECT_THAT(all.failures.at("a/000020"), HasSubstr("stalled"));
}

TEST_F(Recovery, AMissingPackFailsItsAssetsAloneAndSoon) {
  fill("old", 2000, 2000);
  publish();
  put("new", noise(1, 100));
  publish();
  fs::remove(find(files["old/000000"]).first);
  SimulatedClient client(*this);
  const Haul all = client.fetch_all();
  EXPECT_TRUE(same_files(all.files, {{"new", files["new"]}}));
  EXPECT_EQ(all.failures.size(), 2000);
  EXPECT_THAT(all.failures.at("old/001999"), AllOf(HasSubstr("old/001999: site/packs/"), HasSubstr("HTTP 404")));
  EXPECT_LT(client.gets.size(), 150);
}

TEST_F(Recovery, RetryAfterIsObeyedAndALongOneIsReported) {
  put("a", "one");
  put("b", "two");
  publish();
  SimulatedClient client(*this);
  client.fetch({.scope = assets::Request::Scope::everything, .goal = assets::Request::Goal::list});
  const Instant reopens = client.now + 20s;
  int refused = 0;
  client.fault = [&](const assets::Get&, Answer& answer) {
    if (client.now < reopens) answer = {.status = 503, .retry_after_seconds = 20 * ++refused};
  };
  EXPECT_EQ(client.fetch_asset("a").files.at("a"), "one");
  EXPECT_EQ(refused, 1);
  client.fault = [](const assets::Get&, Answer& answer) { answer = {.status = 429, .retry_after_seconds = 900}; };
  EXPECT_THAT(message_of(*client.fetch_asset("b").outcome), HasSubstr("HTTP 429, retry after 900 s"));
}

TEST_F(Recovery, CutsShorterThanABlobLoseNothing) {
  put("big", noise(1, 1'000'000));
  publish();
  SimulatedClient client(*this);
  client.fault = [](const assets::Get&, Answer& answer) { answer.breaks_at = 5000; };
  EXPECT_TRUE(same_files(client.fetch_all().files, files));
  EXPECT_LT(client.received(), 1'002'000);
}

TEST_F(Recovery, AServerWithoutRangesIsNotReadOverAndOver) {
  fill("a", 200, 100'000);
  publish();
  SimulatedClient client(*this);
  client.fault = [&](const assets::Get& get, Answer& answer) { answer = right_answer(out, {get.path}); };
  EXPECT_TRUE(same_files(client.fetch_all().files, files));
  EXPECT_LT(client.received(), 40'000'000);
}

TEST_F(Recovery, WithoutANetworkTheCacheServesEvenAnEarlierVersion) {
  fill("a", 3, 100);
  put("b", "first");
  const assets::Version first = publish().version;
  SimulatedClient(*this).fetch({.names = {"a/000000", "b"}});
  put("b", "second");
  publish();
  SimulatedClient(*this).run_for(1s);  // It learns of the new version, and no more.

  SimulatedClient client(*this);
  client.online = false;
  const Haul b = client.fetch_asset("b");
  EXPECT_EQ(b.files.at("b"), "first");
  EXPECT_EQ(b.progress.version, first);
  EXPECT_THAT(message_of(*client.fetch_asset("a/000001").outcome), HasSubstr("the network is down"));
  client.online = true;
  EXPECT_EQ(client.fetch_asset("b").files.at("b"), "second");
}

TEST_F(Recovery, ARootThatHangsDelaysCachedAssetsOnlyBriefly) {
  put("a", "one");
  publish();
  SimulatedClient(*this).fetch_all();
  SimulatedClient client(*this);
  client.fault = [](const assets::Get&, Answer& answer) { answer.breaks_at = 0, answer.stalls = true; };
  const Instant asked = client.now;
  EXPECT_EQ(client.fetch_asset("a").files.at("a"), "one");
  EXPECT_LT(client.now - asked, 2100ms);
}

TEST_F(Recovery, DamageInTheCacheIsFetchedAgain) {
  fill("a", 20, 1000);
  publish();
  SimulatedClient(*this).fetch_all();
  const fs::path segment = cache / "00000001.blobs";
  write_file(segment, std::string(fs::file_size(segment), 0));
  EXPECT_TRUE(same_files(SimulatedClient(*this).fetch_all().files, files));
  SimulatedClient client(*this);
  client.online = false;
  EXPECT_TRUE(same_files(client.fetch_all().files, files));
}

}  // namespace
}  // namespace worldhold::testing
