#include <gmock/gmock.h>

#include "c_player.hpp"
#include "served.hpp"
#include "worldhold/testing/engines.hpp"

namespace worldhold {
namespace {

using ::testing::HasSubstr;

class Backups : public ServedTest {
 protected:
  void TearDown() override {
    ServedTest::TearDown();
    run("kill $(cat pids)");
  }

  /// Backs up three times under load, and restores each.
  void expect_all_that_was_saved(const std::string& other_url = "$URL") const {
    ok("worldhold bots $URL --scenario build --count 30 --verify 1 --seconds 60 --saved-log saved >/dev/null "
       "2>builders & echo $! >>pids;"
       "worldhold bots " +
       other_url + " --scenario trade --count 20 --verify 1 --seconds 60 >/dev/null 2>traders & echo $! >>pids");
    eventually("grep -q running builders && grep -q running traders && [ -s saved ]");
    ok("for n in 1 2 3; do sleep 0.4; worldhold audit w --json | jq .transfers >transfers$n; sleep 0.3; head -n -1 "
       "saved >saved$n; worldhold backup w b || exit; done");
    for (const std::string n : {"1", "2", "3"}) {
      ok("n=" + n +
         "; worldhold restore b r$n --backup $n && worldhold check r$n &&"
         "cut -d' ' -f2 saved$n >wanted && cut -d' ' -f1 saved$n | worldhold get r$n - | cmp - wanted &&"
         "[ $(worldhold audit r$n --json | jq .transfers) -ge $(cat transfers$n) ] &&"
         "[ $(worldhold history r$n --action player | wc -l) -ge $(($(wc -l <saved$n) / 2)) ] && ! grep -E "
         "'^(database|nats) = \"[^\"]' r$n/worldhold.toml");
    }
    // The history, the chunks and the ledger are of one moment, or this would leave something behind.
    ok("[ $(cat transfers3) -gt 0 ] && worldhold rollback r3 --apply --json | jq -e '.spared == 0 and .voxels > 0' && "
       "worldhold audit r3 &&"
       "worldhold info r3 --json | jq -e '[.top[][0]] - [\"grass\", \"dirt\", \"stone\"] == []'");
  }
};

TEST_F(Backups, OnSqliteHoldAllThatWasSaved) {
  ok("worldhold new w --terrain flat");
  serve();
  expect_all_that_was_saved();
}

TEST_F(Backups, OnPostgresHoldAllThatWasSaved) {
  ok("worldhold new w --terrain flat && worldhold database w '" + testing::PostgresSchema().url + "'");
  serve();
  expect_all_that_was_saved();
}

TEST_F(Backups, OfAClusterHoldAllThatWasSavedAndItsRollbackCrossesBorders) {
  ok("/usr/sbin/nats-server --addr 127.0.0.1 --port -1 2>nats.log & echo $! >>pids");
  eventually("grep -q 'Server is ready' nats.log");
  ok("worldhold new w --terrain flat && echo 'region_metres = 16' >>w/worldhold.toml && worldhold cluster enter w "
     "nats://$(sed -n 's/.*client connections on //p' nats.log) --database '" +
     testing::PostgresSchema().url + "' && mkdir v && cp w/worldhold.toml v");
  ok("worldhold serve v --listen 127.0.0.1:0 >other 2>&1 & echo $! >>pids");
  serve();
  eventually("grep -q listening other");
  expect_all_that_was_saved("$(sed -n 's/^listening //p' other)");
  EXPECT_EQ(ok("worldhold fill v 0,50,0:40,50,0 glass && worldhold rollback w --action fill --apply >&2 && worldhold "
               "get v 40,50,0"),
            "air\n");
  ok("worldhold rollback v --action place --apply >&2 && worldhold get w $(grep -v air saved1 | cut -d' ' -f1) | sort "
     "-u | cmp - /dev/fd/3 3<<E\nair\nE");
}

TEST_F(Backups, AreIncrementalOutlastDamageAndNeverOverwriteUnasked) {
  ok("worldhold new w --game survival && worldhold fill w 0,300,0:999,300,999 glass && worldhold backup w b && "
     "worldhold fill w 0,300,0:0,300,0 lamp");
  ok("worldhold backup w b --json | jq -e \".full == false and .bytes * 20 < $(stat -c %s b/000001.backup)\"");
  EXPECT_EQ(ok("stat -c %a b b/000001.backup"), "700\n600\n");
  EXPECT_THAT(refused("worldhold restore b w"), HasSubstr("--replace"));
  EXPECT_THAT(refused("worldhold backup w ."), HasSubstr("other things"));
  EXPECT_THAT(refused("worldhold new v && worldhold backup v b"), HasSubstr("another world"));
  EXPECT_EQ(ok("worldhold restore b w --replace --backup 1 >&2 && worldhold test w >&2 && worldhold get w 0,300,0 && "
               "worldhold get w/replaced-* 0,300,0"),
            "glass\nlamp\n");

  ok("printf damage | dd of=b/000001.backup bs=1 seek=900 conv=notrunc");
  EXPECT_THAT(refused("worldhold backups b --verify"), HasSubstr("000001.backup is damaged"));
  EXPECT_THAT(refused("worldhold restore b w --replace"), HasSubstr("damaged"));
  EXPECT_EQ(ok("worldhold backup w b --json | jq .full && worldhold restore b r >&2 && worldhold get r 999,300,999"),
            "true\nglass\n");
}

TEST_F(Backups, AndRollbacksOutlastKills) {
  ok("worldhold new w --terrain flat && worldhold fill w 0,0,0:1023,63,1023 glass && worldhold backup w b");
  ok("for pause in 0.01 0.02 0.03 0.05; do timeout -s KILL $pause worldhold backup w b; done; worldhold backup w b && "
     "worldhold backups b --verify");
  // Once the rollback is on record, it is finished whatever happens.
  ok("worldhold rollback w --apply & sleep 0.15; kill -KILL $!; worldhold check w");
  EXPECT_THAT(ok("worldhold info w --json | jq .voxels"), ::testing::AnyOf("0\n", "67108864\n"));
  EXPECT_EQ(ok("worldhold rollback w --action fill --apply >&2 && worldhold info w --json | jq .voxels"), "0\n");
}

TEST_F(Backups, HoldAGameStateOfManyPages) {
  ok("mkdir g");
  std::ofstream(temp / "g/main.lua") << R"(
    define.action("count", {}, function(player)
      local found = 0
      for i = 1, 2560 do found = found + (store.get("k" .. i) or 0) store.set("k" .. i, 1) end
      message.tell(player, tostring(found))
    end))";
  const auto count = [this](const std::string& world) {
    serve(world);
    CPlayer ann(url, {.name = "ann"});
    ann.until([&] { return wh_act(ann.client, "count", nullptr, 0) != 0; });
    std::string found = ann.next(WH_EVENT_CHAT).text;
    stop(SIGTERM);
    return found;
  };
  ok("worldhold new w --terrain flat --game g");
  EXPECT_EQ(count("w"), "0");
  ok("worldhold backup w b && worldhold restore b r");
  EXPECT_EQ(count("r"), "2560");
}

TEST_F(Backups, FollowASchedule) {
  ok("worldhold new w && printf 'backup_folder = \"../b\"\\nbackup_every = \"1s\"\\n' >>w/worldhold.toml");
  serve();
  eventually("[ -f b/000002.backup ] && curl -s $URL/metrics | grep -q '^worldhold_last_backup_timestamp_seconds 1'");
  EXPECT_EQ(stop(SIGTERM), 0);
  EXPECT_THAT(ok("worldhold restore b r --at now"), HasSubstr("takes no backups yet"));
  ok("! grep -q '^backup_folder.*b\"' r/worldhold.toml && worldhold restore b w --replace && grep -q "
     "'^backup_folder.*b\"' w/worldhold.toml");
}

TEST_F(Backups, HoldTheWorldsMaterialsAndBringNoRevokedTokenBack) {
  ok("worldhold new w && touch w/materials.toml && worldhold tokens add w shop all && worldhold backup w b && "
     "worldhold tokens remove w shop && worldhold restore b w --replace && test -f w/materials.toml");
  EXPECT_EQ(ok("worldhold tokens list w"), "");
}

}  // namespace
}  // namespace worldhold
