#include <nlohmann/json.hpp>

#include "served.hpp"

namespace worldhold {
namespace {

using ::testing::HasSubstr;
using Serve = ServedTest;

constexpr const char* log_matches_world =
    "cut -d' ' -f1 saved | worldhold get w - >found && cut -d' ' -f2 saved | cmp - found";

TEST_F(Serve, ACrowdSeesItselfAsItIs) {
  serve();
  const auto report =
      nlohmann::json::parse(ok("worldhold bots $URL --count 80 --verify 8 --seconds 2 --loss 5 --json"));
  EXPECT_EQ(report["connected"], 80);
  EXPECT_EQ(report["dropped"], 0);
  EXPECT_EQ(report["mismatches"], 0);
  EXPECT_GT(report["positions_compared"], 0);
  EXPECT_GT(report["seen_fraction"], 0.95);
  EXPECT_THAT(ok("curl -fsS $URL/metrics"), HasSubstr("worldhold_tick_seconds_count"));
  EXPECT_EQ(ok("curl -fsS $URL/healthz"), "ok\n");
  EXPECT_EQ(stop(SIGTERM), 0);
}

TEST_F(Serve, AKillLosesNoEditThatWasReportedSaved) {
  serve();
  ok("touch saved; (worldhold bots $URL --count 40 --verify 2 --seconds 100 --scenario build --saved-log saved --json"
     " >report 2>/dev/null; echo $? >status) &");
  eventually("[ $(wc -l <saved) -ge 300 ]");
  stop(SIGKILL);
  eventually("[ -s status ]");
  EXPECT_EQ(contents("status"), "1\n");
  EXPECT_EQ(nlohmann::json::parse(contents("report"))["edits_saved"], std::stoi(ok("wc -l <saved")));
  ok(log_matches_world);
  ok("worldhold check w");
}

TEST_F(Serve, AFullDiskRefusesEditsUntilThereIsRoom) {
  serve();
  const std::string limit = "prlimit --pid " + std::to_string(pid);
  ok("touch saved; (worldhold bots $URL --count 10 --verify 2 --seconds 6 --scenario build --saved-log saved --json"
     " >report 2>/dev/null; echo $? >status) &");
  eventually("[ -s saved ]");
  ok(limit + " --fsize=1:");
  eventually("curl -fsS $URL/healthz | grep read-only");
  EXPECT_THAT(refused("worldhold fill w 0,200,0:0,200,0 stone"), HasSubstr("worldhold"));
  ok(limit + " --fsize=unlimited:");
  eventually("curl -fsS $URL/healthz | grep ok");
  eventually("[ -s status ]");
  EXPECT_EQ(nlohmann::json::parse(contents("report"))["dropped"], 0);
  ok(log_matches_world);
  EXPECT_EQ(ok("worldhold get w 0,200,0"), "air\n");
}

TEST_F(Serve, CommandsWorkOnARunningWorldAndItsApiNeedsTheToken) {
  serve();
  ok("worldhold fill w -1,200,-1:1,200,1 '#123456'");
  EXPECT_EQ(ok("worldhold get w 1,200,-1 2,200,0"), "#123456\nair\n");
  EXPECT_THAT(ok("worldhold info w --json"), HasSubstr(R"("voxels":9,)"));
  ok("worldhold check w");
  EXPECT_EQ(ok("curl -s -o /dev/null -w '%{http_code}' -H 'Authorization: Bearer x' $URL/admin/info"), "401");
}

TEST_F(Serve, ASecondServerAndATakenPortAreNamedAndChangeNothing) {
  serve();
  EXPECT_THAT(refused("worldhold serve w --listen 127.0.0.1:0"), HasSubstr("another server"));
  EXPECT_THAT(refused("worldhold serve other --listen ${URL#http://}"), HasSubstr("in use"));
  EXPECT_FALSE(std::filesystem::exists(temp / "other"));
  EXPECT_EQ(ok("worldhold get w 0,200,0"), "air\n");
}

TEST_F(Serve, StrayPacketsAreDroppedAndCounted) {
  serve();
  ok("bash -c 'for size in 1 40 1078 1400; do head -c $size /dev/zero >/dev/udp/127.0.0.1/${URL##*:}; done'");
  eventually("curl -fsS $URL/metrics | awk '/^worldhold_packets_dropped/ { sum += $2 } END { exit sum != 4 }'");
}

TEST_F(Serve, AJoinIsCheckedForVersionSecretAndOrigin) {
  serve();
  const auto join = [&](const std::string& fields, const std::string& options = "") {
    return ok("curl -s -w ' %{http_code}' " + options + R"( $URL/join -d '{"name": "ann", )" + fields +
              "}' | tail -c 200");
  };
  const std::string ann = R"("protocol": 1, "secret": "a secret of some length")";
  EXPECT_THAT(join(ann), ::testing::EndsWith(" 200"));
  EXPECT_THAT(join(ann, "-H \"Origin: $URL\""), ::testing::EndsWith(" 200"));
  EXPECT_THAT(join(ann, "-H 'Origin: http://elsewhere.example'"), HasSubstr("allowed_origins"));
  EXPECT_THAT(join(R"("protocol": 1, "secret": "another secret altogether")"), ::testing::EndsWith(" 403"));
  EXPECT_THAT(join(R"("protocol": 99)"), HasSubstr("upgrade the server"));
}

}  // namespace
}  // namespace worldhold
