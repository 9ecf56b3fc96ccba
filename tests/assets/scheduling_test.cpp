#include <fmt/core.h>

#include "simulated_client.hpp"

namespace worldhold::testing {
namespace {

using namespace std::chrono_literals;
using assets::Request;
using assets::Urgency;

struct Scheduling : ::testing::Test, Site {
  void publish_zones() {
    for (const char* zone : {"town", "woods", "moon"}) fill(zone, 20, 20'000);
    put("asset-zones.toml",
        "[zones.town]\nassets = ['town']\nneighbours = ['woods']\n[zones.moon]\nassets = ['moon/*']\n"
        "[zones.woods]\nassets = ['woods/', 'town/000003']\n");
    publish();
  }
};

bool is_cached(SimulatedClient& client, const std::string& name) {
  return client.fetch({.names = {name}, .goal = Request::Goal::check}).outcome->has_value();
}

TEST_F(Scheduling, ALargeSiteCostsLittleToEnterToRevisitAndToUpdate) {
  constexpr int count = 17'000;  // More than a job waits for at once.
  fill("a/folder/with/a/long/name", count, 600);
  publish();
  {
    SimulatedClient client(*this);
    EXPECT_EQ(client.fetch_asset("a/folder/with/a/long/name/012345").files.size(), 1);
    EXPECT_LT(client.received(), 16'000);
    EXPECT_LE(client.gets.size(), 5);
    const Haul all = client.fetch_all();
    EXPECT_TRUE(same_files(all.files, files));
    EXPECT_EQ(all.progress.bytes_done, count * 600);
    EXPECT_LT(client.gets.size(), 200);
  }
  {
    SimulatedClient client(*this);
    EXPECT_TRUE(same_files(client.fetch_all().files, files));
    EXPECT_EQ(client.gets.size(), 1);
    EXPECT_LT(client.received(), 300);
  }
  // The client sits out the first of two updates, and then follows the third.
  for (const int rounds : {2, 1}) {
    for (int round = 0; round < rounds; ++round) {
      for (int i = rounds * 10 + round; i < count; i += 100) {
        put(fmt::format("a/folder/with/a/long/name/{:06}", i), noise(i, 600));
      }
      drop(files.begin()->first);
      put(fmt::format("new {} {}", rounds, round), "new");
      publish();
    }
    SimulatedClient client(*this);
    EXPECT_TRUE(same_files(client.fetch_all().files, files));
    EXPECT_LT(client.received(), 1.15 * rounds * 200 * 600);
  }
}

TEST_F(Scheduling, EqualRequestsShareOneDownload) {
  put("big", noise(1, 200'000));
  put("twin", files["big"]);
  publish();
  SimulatedClient client(*this);
  for (const auto& haul : {client.begin_asset("big"), client.begin_asset("big"), client.begin_asset("twin")}) {
    EXPECT_TRUE(client.finish(haul).files.begin()->second == files["big"]);
  }
  EXPECT_LT(client.received(), 201'000);
}

TEST_F(Scheduling, TheNearestComesFirstAndPrioritiesChangeInFlight) {
  fill("model", 30, 100'000);
  publish();
  SimulatedClient client(*this, packs::DiskCache::unlimited, {.connections = 1});
  client.bytes_per_second = 1'000'000;
  std::vector<std::shared_ptr<Haul>> hauls;
  std::vector<assets::JobId> jobs;
  for (const auto& [name, bytes] : files) {
    hauls.push_back(client.begin_asset(name, {.rank = 100.F - hauls.size()}));
    jobs.push_back(client.job);
  }
  const auto arrived = [&] { return std::count_if(hauls.begin(), hauls.end(), [](auto& h) { return h->outcome; }); };
  client.finish(hauls[29]);
  EXPECT_EQ(arrived(), 1);
  client.fetcher->reprioritise(jobs[3], {.rank = 1});
  client.fetcher->reprioritise(jobs[4], {.rank = NAN});
  client.finish(hauls[3]);
  EXPECT_LE(arrived(), 3);
  client.finish(hauls[4]);
  EXPECT_EQ(arrived(), 30);
}

TEST_F(Scheduling, ABlockingRequestOvertakesWhatIsQueuedAndWhatIsUnderWay) {
  fill("bulk", 400, 20'000);
  publish();
  SimulatedClient client(*this);
  client.bytes_per_second = 1'000'000;
  const auto all = client.begin({.scope = Request::Scope::everything});
  client.run_for(500ms);
  for (const char* name : {"bulk/000399", "bulk/000020"}) {
    const Instant asked = client.now;
    EXPECT_TRUE(client.finish(client.begin_asset(name, {Urgency::blocking})).files.at(name) == files[name]);
    EXPECT_LT(client.now - asked, 400ms);
  }
  EXPECT_LT(all->files.size(), 100);
  EXPECT_TRUE(same_files(client.finish(all).files, files));
}

TEST_F(Scheduling, CancellingStopsTheDownloadButNotAnotherRequestForIt) {
  fill("bulk", 100, 50'000);
  publish();
  SimulatedClient client(*this);
  client.bytes_per_second = 1'000'000;
  const auto kept = client.begin_asset("bulk/000099", {.rank = 5});
  const auto all = client.begin({.scope = Request::Scope::everything});
  client.run_for(400ms);
  EXPECT_EQ(client.fetcher->progress(client.job).value_or(assets::Progress{}).bytes_total, 5'000'000);
  client.fetcher->cancel(client.job);
  client.run_for(20s);
  EXPECT_FALSE(all->outcome);
  EXPECT_EQ(kept->files.size(), 1);
  EXPECT_LT(client.received(), 700'000);
}

TEST_F(Scheduling, EnteringAZonePrefetchesItsNeighboursAndFollowsUpdates) {
  publish_zones();
  SimulatedClient client(*this);
  const auto town = std::make_shared<Haul>();
  client.fetcher->enter_zone("town", town);
  EXPECT_EQ(client.finish(town).progress.assets_done, 20);
  client.run_for(5s);
  EXPECT_TRUE(is_cached(client, "woods/"));
  EXPECT_FALSE(is_cached(client, "moon/000000"));

  put("woods/new", noise(1, 100));
  client.fetcher->refresh(publish().version);
  client.run_for(5s);
  EXPECT_TRUE(is_cached(client, "woods/new"));
  EXPECT_EQ(client.fetch({Request::Scope::zones, {"woods"}}).files.size(), 22);
  EXPECT_EQ(message_of(*client.fetch({Request::Scope::zones, {"sea"}}).outcome), "there is no zone 'sea'");
}

TEST_F(Scheduling, IdleTimeDownloadsTheRestUnderTheCap) {
  publish_zones();
  SimulatedClient client(*this);
  client.fetcher->download_rest(100'000);
  client.run_for(5s);
  EXPECT_NEAR(client.received(), 500'000, 50'000);
  const Instant asked = client.now;
  EXPECT_EQ(client.fetch_asset("woods/000019").files.size(), 1);
  EXPECT_LT(client.now - asked, 100ms);
  client.run_for(10s);
  for (const char* folder : {"town/", "woods/", "moon/"}) EXPECT_TRUE(is_cached(client, folder));
}

TEST_F(Scheduling, IdleDownloadsEvictNothing) {
  fill("bulk", 200, 20'000);
  publish();
  SimulatedClient client(*this, 1 << 20);
  client.fetch_asset("bulk/000150");
  client.fetcher->download_rest(10'000'000);
  client.run_for(2min);
  EXPECT_TRUE(is_cached(client, "bulk/000150"));
  EXPECT_THAT(client.received(), AllOf(::testing::Gt(500'000), ::testing::Lt(1 << 20)));
}

TEST_F(Scheduling, APinnedZoneOutlastsEvictionUpdatesAndTheNetwork) {
  fill("flood", 200, 20'000);
  publish_zones();
  {
    SimulatedClient client(*this, 1 << 20);
    const auto pinned = std::make_shared<Haul>();
    client.fetcher->pin("moon", pinned);
    must(*client.finish(pinned).outcome);
  }
  put("moon/000001", noise(7, 5000));
  publish();
  const auto flood = [&](SimulatedClient& client) {
    for (int round = 0; round < 3; ++round) must(*client.fetch({.names = {"flood/"}}).outcome);
  };
  {
    SimulatedClient client(*this, 1 << 20);
    flood(client);
  }
  SimulatedClient client(*this, 1 << 20);
  client.online = false;
  const Haul moon = client.fetch({Request::Scope::zones, {"moon"}});
  EXPECT_EQ(moon.files.size(), 20);
  EXPECT_TRUE(moon.files.at("moon/000001") == files["moon/000001"]);

  client.online = true;
  client.fetcher->unpin("moon");
  flood(client);
  EXPECT_FALSE(is_cached(client, "moon/"));
}

TEST_F(Scheduling, AClientInTheMiddleOfAVersionFinishesIt) {
  fill("bulk", 100, 20'000);
  publish();
  const Files first = files;
  SimulatedClient client(*this);
  client.bytes_per_second = 1'000'000;
  const auto all = client.begin({.scope = Request::Scope::everything});
  client.run_for(200ms);
  put("bulk/000099", "changed");
  client.fetcher->refresh(publish().version);
  EXPECT_TRUE(same_files(client.finish(all).files, first));
  EXPECT_EQ(client.fetch_asset("bulk/000099").files.at("bulk/000099"), "changed");
}

TEST_F(Scheduling, AClientWhoseVersionIsPrunedMovesOnToTheNext) {
  fill("bulk", 10, 1000);
  publish();
  SimulatedClient client(*this);
  client.fetch_asset("bulk/000000");
  put("bulk/000005", "changed");
  publish({.repack = true});
  must(packs::prune(out, 1));
  EXPECT_TRUE(same_files(client.fetch_all().files, files));
}

}  // namespace
}  // namespace worldhold::testing
