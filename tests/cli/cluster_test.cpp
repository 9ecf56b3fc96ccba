#include <gmock/gmock.h>
#include <nlohmann/json.hpp>
#include "c_player.hpp"
#include "served.hpp"
#include "worldhold/testing/engines.hpp"

namespace worldhold {

namespace {

using ::testing::HasSubstr;

class Cluster : public ServedTest {
 protected:
  void TearDown() override {
    ServedTest::TearDown();
    run("for pid in $(cat pids); do kill $pid && timeout 30 tail --pid $pid -f -s 0.05 /dev/null; done");
  }

  void start(const std::string& line, const std::string& log, const std::string& ready) {
    ok(line + " >" + log + " 2>&1 & echo $! >>pids");
    eventually(ready);
  }

  /// Returns HOST:PORT.
  std::string start_nats(const std::string& options = "") {
    start("/usr/sbin/nats-server --addr 127.0.0.1 --port -1 " + options, "nats.log",
          "grep -q 'Server is ready' nats.log");
    return ok("sed -n 's/.*client connections on //p' nats.log | tr -d '\\n'");
  }
};

TEST_F(Cluster, AWorldMovesInAndBackOutWholeAndAStaleFolderIsNeverTrusted) {
  ok("worldhold new w --game survival --terrain flat && worldhold fill w 0,5,0:40,5,0 '#112233'");
  serve();
  CPlayer(url, {.name = "ann"}).next(WH_EVENT_CHAT);
  stop(SIGTERM);
  const std::string database = testing::PostgresSchema().url;
  EXPECT_THAT(refused("worldhold cluster enter w nats://:hidden@127.0.0.1:1 --database '" + database + "'"),
              ::testing::AllOf(HasSubstr("NATS at 127.0.0.1:1"), ::testing::Not(HasSubstr("hidden"))));
  EXPECT_THAT(refused("worldhold serve w --role edge"), HasSubstr("cluster enter"));
  ok("worldhold database w '" + database + "' && cp -r w stale");
  ok("worldhold cluster enter w nats://" + start_nats() + " && mkdir other && cp -r w/worldhold.toml w/game other");

  serve("other");
  CPlayer ann(url, {.name = "ann"});
  ann.next(WH_EVENT_CHAT);
  // Through a folder whose own server is not running.
  ok("worldhold fill w 1,5,0:1,5,0 '#445566' && worldhold items give w ann plank 3 --key once && worldhold players "
     "tell w ann hello");
  EXPECT_STREQ(ann.next(WH_EVENT_CHAT).text, "hello");
  EXPECT_THAT(refused("worldhold get stale 1,5,0"), HasSubstr("put `nats` back"));
  EXPECT_EQ(ok("cp w/worldhold.toml stale && worldhold get stale 1,5,0"), "#445566\n");
  EXPECT_THAT(refused("worldhold cluster leave w"), HasSubstr("still running"));
  EXPECT_THAT(refused("worldhold shards move w 1 home"), HasSubstr("single server"));
  stop(SIGKILL);

  ok("worldhold cluster leave w");
  EXPECT_THAT(refused("worldhold serve other --listen 127.0.0.1:0"), HasSubstr("has left the cluster"));
  ok("kill $(cat pids)");
  EXPECT_EQ(ok("worldhold get w 0,5,0 1,5,0"), "#112233\n#445566\n");
  serve();
  CPlayer(url, {.name = "ann"}).next(WH_EVENT_CHAT);
  ok("worldhold items give w ann plank 3 --key once && worldhold items give w ann plank 1");
  // The game remembers that she has had her wood.
  EXPECT_EQ(ok("worldhold items list w ann"), "wood\t4\nplank\t4\n");
  EXPECT_EQ(ok("worldhold items history w ann | cut -f3"), "1\n3\n4\n");
  ok("worldhold audit w && worldhold check w");
}

TEST_F(Cluster, NatsTakesAPasswordAndHasToShowATrustedCertificate) {
  ok("worldhold new w --terrain flat; for name in ours theirs; do openssl req -x509 -newkey ec -pkeyopt "
     "ec_paramgen_curve:P-256 "
     "-nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost -keyout $name.key -out w/$name.pem; done");
  const std::string address = start_nats("--user u --pass secret --tls --tlscert w/ours.pem --tlskey ours.key");
  const auto enter = [&, database = testing::PostgresSchema().url](const std::string& trusted, const std::string& way) {
    return "sed -i 's/.*nats_ca_file =.*/nats_ca_file = \"" + trusted +
           "\"/' w/worldhold.toml; worldhold cluster enter w tls://" + way + address.substr(address.find(':')) +
           " --database '" + database + "'";
  };
  for (const char* untrusted : {"", "theirs.pem"})
    EXPECT_THAT(refused(enter(untrusted, "u:secret@localhost")), HasSubstr("SSL"));
  EXPECT_THAT(refused(enter("ours.pem", "u:secret@127.0.0.1")), HasSubstr("SSL"));
  EXPECT_THAT(refused(enter("ours.pem", "u:wrong@localhost")), HasSubstr("Authentication"));
  ok(enter("ours.pem", "u:secret@localhost"));
  serve();
  EXPECT_THAT(ok("worldhold cluster status w"), HasSubstr("all\tup"));
}

TEST_F(Cluster, AServerSaysSoWhenNatsNoLongerTakesItsPassword) {
  const std::string address = start_nats("--user u --pass old");
  ok("worldhold new w --terrain flat && worldhold cluster enter w nats://u:old@" + address + " --database '" +
     testing::PostgresSchema().url + "'");
  serve();
  ok("kill $(cat pids) && timeout 30 tail --pid $(cat pids) -f -s 0.05 /dev/null; rm pids nats.log");
  start_nats("--user u --pass new --port " + address.substr(address.find(':') + 1));
  eventually("grep -q 'check its credentials' log");
}

TEST_F(Cluster, AClientOutlastsAKilledEdgeAndADrainedOne) {
  start("chmod 711 .; worldhold cluster dev --nodes 3 --port 0 --folder dev", "dev.log", "grep -q Try dev.log");
  const auto servers = [this](int through) {
    return nlohmann::json::parse(ok("worldhold cluster status --json dev/server" + std::to_string(through)))["servers"];
  };
  CPlayer ann(servers(1)[0]["url"], {.name = "ann"});
  const auto builds = [&ann](int height) {
    while (ann.next(WH_EVENT_STATE).code != WH_PLAYING) {
    }
    wh_player player{};
    ann.until([&] {
      return wh_get_player(ann.client, &player) &&
             wh_edit(ann.client, static_cast<int>(player.x), static_cast<int>(player.y) + height,
                     static_cast<int>(player.z), 1) != 0;
    });
    ann.next(WH_EVENT_EDIT_SAVED);
  };
  builds(4);
  ok("kill -KILL $(sed -n 's/Process \\(.*\\) serves.*server1/\\1/p' dev.log)");
  builds(3);
  eventually("[ $(worldhold cluster status dev/server2 | wc -l) = 3 ]");
  const std::string drained = servers(2)[0]["id"].dump();
  ok("worldhold cluster drain dev/server3 " + drained);
  eventually("worldhold players show dev/server2 ann | grep -q 'server.*" + servers(2)[1]["id"].dump() + "'");
  EXPECT_THAT(refused("worldhold cluster drain dev/server3 " + servers(2)[1]["id"].dump()),
              HasSubstr("no other server"));
}

TEST_F(Cluster, TheContainersEntryPreparesAWorldAndServesItWithTheLibrariesThatTheImageHas) {
  const std::string deploy = testing::project_root() / "deploy";
  const std::string entry = "GAME=survival LISTEN=127.0.0.1:0 NATS_URL=nats://" + start_nats() + " DATABASE_URL='" +
                            testing::PostgresSchema().url + "' " + deploy + "/entry ";
  ok(entry + "prepare && " + entry + "prepare");
  start(entry + "serve one 127.0.0.1:7771", "one.log", "grep -q listening one.log");
  EXPECT_THAT(ok("worldhold cluster status one; worldhold costs one"),
              ::testing::AllOf(HasSubstr("127.0.0.1:7771\tall\tup"), HasSubstr("start")));
  // Those left out are in every Debian, or belong to a sanitizer.
  EXPECT_EQ(ok("readelf -d $(which worldhold) | sed -n 's|.*NEEDED.*\\[\\(.*\\)]|*-linux-gnu/\\1|p' | xargs dpkg -S | "
               "cut -d: -f1 | "
               "grep -Ev '^lib(c6|gcc|stdc|[a-z]*san)' | while read -r name; do grep -qwF $name " +
               deploy + "/Dockerfile || echo $name; done"),
            "");
}

TEST_F(Cluster, TheSurvivalGamesTestsPassAcrossBorders) { ok("worldhold test survival --borders"); }

}  // namespace

}  // namespace worldhold
