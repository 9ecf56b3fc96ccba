#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <thread>

#include "served.hpp"
#include "worldhold/base/random.hpp"
#include "worldhold/testing/engines.hpp"

namespace worldhold {
namespace {

using ::testing::HasSubstr;

class Trading : public ServedTest {
 protected:
  /// Returns once they trade. Their report goes to the file `name` when they have ended.
  void start_traders(const std::string& name, int seconds) const {
    ok("(worldhold bots $URL --count 20 --verify 1 --scenario trade --json --seconds " + std::to_string(seconds) +
       " >" + name + ".new 2>" + name + ".err; mv " + name + ".new " + name + ") &");
    eventually("grep -q running " + name + ".err");
  }

  nlohmann::json report(const std::string& name) const {
    eventually("[ -f " + name + " ]");
    return nlohmann::json::parse(contents(name));
  }

  /// Each trade is two transfers.
  std::int64_t audited_trades() const {
    const auto audit = nlohmann::json::parse(ok("worldhold audit w --json"));
    EXPECT_EQ(audit["minted"].get<std::int64_t>() - audit["burned"].get<std::int64_t>(), audit["held"]);
    return audit["transfers"].get<std::int64_t>() / 2;
  }

  void await_more_trades() const {
    const std::string saved = "$(curl -s $URL/metrics | sed -n 's/^worldhold_requests_saved_total //p')";
    eventually("[ " + saved + " -gt " + ok("echo -n $((" + saved + " + 20))") + " ]");
  }

  /// `outage` takes the database away, and `recovery` brings it or another back.
  void expect_to_outlast(const std::string& database, const std::function<void()>& outage,
                         const std::function<void()>& recovery) {
    ok("worldhold new w --terrain flat && worldhold database w '" + database + "'");
    serve();
    start_traders("report", 8);
    await_more_trades();
    outage();
    eventually("curl -s $URL/metrics | grep '^worldhold_requests_refused_total [1-9]'");
    recovery();
    eventually("curl -fsS $URL/healthz | grep ok");
    const nlohmann::json traders = report("report");
    EXPECT_EQ(traders["dropped"], 0);
    EXPECT_THAT(traders["refusals"].dump(), HasSubstr("save"));
    start_traders("later", 1);
    EXPECT_GT(report("later")["trades_saved"], 0);
    stop(SIGKILL);
    EXPECT_GE(audited_trades(), traders["trades_saved"].get<int>() + report("later")["trades_saved"].get<int>());
  }
};

class Economy : public Trading, public ::testing::WithParamInterface<sql::Engine> {
 protected:
  void SetUp() override {
    ok("worldhold new w --terrain flat");
    if (GetParam() == sql::Engine::postgres) ok("worldhold database w '" + testing::PostgresSchema().url + "'");
  }

  std::string join(const std::string& fields) const {
    return ok(R"(curl -s -w ' %{http_code}' $URL/join -d '{"protocol": 1, )" + fields + "}' | tail -c 200");
  }
};
WORLDHOLD_ON_EACH_ENGINE(Economy);

TEST_P(Economy, KillsAtRandomMomentsLoseNoSavedTrade) {
  std::map<std::string, std::int64_t> stored;
  std::int64_t before = 0, reported = 0;
  for (const std::uint64_t seed : testing::seeds(5)) {
    serve();
    start_traders("report" + std::to_string(seed), 100);
    // Some runs outlast a write of the player database.
    std::this_thread::sleep_for(std::chrono::milliseconds(Random(seed).between(200, seed % 4 == 0 ? 2200 : 700)));
    stop(SIGKILL);
    const std::int64_t total = audited_trades();
    stored["report" + std::to_string(seed)] = total - std::exchange(before, total);
  }
  for (const auto& [name, trades] : stored) {
    EXPECT_GE(trades, report(name)["trades_saved"]) << name;
    reported += report(name)["trades_saved"].get<std::int64_t>();
  }
  EXPECT_GT(reported, 0);
}

TEST_P(Economy, TheOperatorGivesTakesBansExportsAndErases) {
  serve();
  const std::string ann = R"("name": "Ann", "secret": "a secret of some length")";
  EXPECT_THAT(join(ann), ::testing::EndsWith(" 200"));
  ok("for try in 1 2; do worldhold items give w ann \"it's; --\" 5 --key order-1; done");
  EXPECT_THAT(refused("worldhold items give w ann coin 6 --key order-1"), HasSubstr("another request"));
  EXPECT_THAT(refused("worldhold items take w ann \"it's; --\" 6"), HasSubstr("not there"));
  EXPECT_THAT(refused("worldhold items give w ann coin 0"), HasSubstr("amount"));
  ok("worldhold players ban w ann --for 2h --reason spam");
  EXPECT_THAT(join(ann), HasSubstr("banned until"));
  stop(SIGKILL);

  ok("worldhold items take w ann \"it's; --\" 2 && worldhold players add-avatar w ann Anna && worldhold players role w "
     "anna admin");
  EXPECT_EQ(ok("worldhold items list w ann"), "it's; --\t3\n");
  EXPECT_EQ(ok("worldhold items history w ann | cut -f3"), "-2\n5\n");
  EXPECT_EQ(ok("worldhold players list w | cut -f1,2"), "Ann\tadmin\nAnna\tadmin\n");
  EXPECT_THAT(ok("worldhold players export w anna"), HasSubstr("spam"));
  ok("worldhold players erase w ann");
  ok("grep -q player/ban w/admin.log && ! grep -i 'ann\\|spam' w/admin.log");
  EXPECT_EQ(ok("worldhold players list w"), "");
  EXPECT_THAT(ok("worldhold audit w --json"), HasSubstr(R"("minted":5,"burned":5,"held":0)"));
}

TEST_P(Economy, AStudiosAccountSignsInWithAJwtWhereGuestsMayNot) {
  ok(R"(printf '%s\n' 'guests = "off"' 'jwt_key_file = "key"' 'jwt_algorithm = "HS256"' 'jwt_audience = "game"' >>w/worldhold.toml;)"
     "echo 0123456789abcdef0123456789abcdef >w/key");
  serve();
  const std::string token = ok(R"(code() { basenc -w0 --base64url | tr -d =; }
    text=$(printf '{"alg":"HS256"}' | code).$(printf '{"sub":"7","name":"Bo","aud":"game","exp":4e9}' | code)
    printf $text.; printf $text | openssl dgst -sha256 -binary -hmac $(cat w/key) | code)");
  EXPECT_THAT(join(R"("jwt": ")" + token + "\""), ::testing::EndsWith(" 200"));
  EXPECT_THAT(join(R"("jwt": ")" + token + "A\""), HasSubstr("signature"));
  EXPECT_THAT(ok("worldhold players show w bo"), HasSubstr("jwt:7"));
}

TEST_F(Trading, OutlastsAKilledPostgres) {
  testing::Postgres postgres;
  expect_to_outlast(
      postgres.url(), [&] { postgres.kill(); }, [&] { postgres.start(); });
}

TEST_F(Trading, OutlastsTheLossOfThePrimaryAndThePromotionOfItsStandby) {
  const testing::Postgres primary, standby(testing::Postgres::StandbyOf{primary});
  expect_to_outlast(
      primary.url() + "," + standby.folder().string() + "&target_session_attrs=read-write", [&] { primary.kill(); },
      [&] { standby.promote(); });
}

TEST_F(Trading, ALedgerThatIsKeptBrieflyEmptiesAndStillAddsUpWhereverItMoves) {
  ok(R"(worldhold new w --terrain flat && echo 'ledger_keep = "6m "' >>w/worldhold.toml)");
  EXPECT_THAT(refused("worldhold audit w"), HasSubstr("months"));
  ok("sed -i s/6m/1s/ w/worldhold.toml");
  serve();
  std::int64_t reported = 0;
  for (int visit = 0; visit < 2; ++visit) {
    const std::string bots = "worldhold bots $URL --count 10 --scenario trade --seconds 2 --secret same";
    reported += nlohmann::json::parse(ok(bots + " --json"))["trades_saved"].get<int>();
  }
  EXPECT_EQ(ok("worldhold players list w | grep -c bot-"), "10\n");
  const std::string history = "worldhold items history w $(worldhold players list w | head -1 | cut -f1)";
  eventually(history + " >history && [ ! -s history ]");
  const std::int64_t trades = audited_trades();
  EXPECT_TRUE(trades >= reported && reported > 0);
  stop(SIGKILL);
  ok("worldhold backup w b && rm -r w && worldhold restore b w");
  ok("worldhold database w '" + testing::PostgresSchema().url + "'");
  ok("worldhold shards add w second '" + testing::PostgresSchema().url + "' && worldhold shards rebalance w");
  EXPECT_EQ(audited_trades(), trades);
}

TEST_F(Trading, GoesOnThroughAMoveToPostgresAndShardMovesThatAreKilled) {
  std::int64_t reported = 0;
  serve();
  start_traders("first", 1);
  reported += report("first")["trades_saved"].get<int>();
  stop(SIGKILL);
  ok("worldhold database w '" + testing::PostgresSchema().url + "'");
  ok("worldhold shards add w second '" + testing::PostgresSchema().url + "'");
  const std::vector<std::uint64_t> seeds = testing::seeds(4);
  for (const std::uint64_t seed : seeds) {
    serve();
    start_traders("report" + std::to_string(seed), 100);
    ok("(for shard in $(seq " + std::to_string(seed * 7 % 200) + " 255); do worldhold shards move w $shard " +
       (seed % 2 == 0 ? "home" : "second") + " || break; done) >/dev/null 2>&1 & echo $! >mover");
    std::this_thread::sleep_for(std::chrono::milliseconds(Random(seed).between(300, 900)));
    ok("kill $(cat mover)");
    stop(SIGKILL);
    audited_trades();
  }
  serve();
  start_traders("last", 3);
  ok("worldhold shards rebalance w");
  for (const std::uint64_t seed : seeds) reported += report("report" + std::to_string(seed))["trades_saved"].get<int>();
  EXPECT_EQ(report("last")["refusals"].size(), 0);
  EXPECT_GE(audited_trades(), reported + report("last")["trades_saved"].get<int>());
  EXPECT_EQ(nlohmann::json::parse(ok("worldhold shards list w --json"))[1]["shards"].size(), 128);
}

}  // namespace
}  // namespace worldhold
