#include "c_player.hpp"
#include "served.hpp"

namespace worldhold {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

/// Every later release has to open these worlds and their backups, so never write a fixture anew: add another.
class ReleasedFormats : public ServedTest {
 protected:
  void unpack(const std::string& fixture) const {
    ok("tar -xzf '" + (testing::project_root() / "tests/cli/fixtures" / fixture).string() + "'");
    ok("worldhold restore backup restored");
  }
};

TEST_F(ReleasedFormats, AWorldAndABackupOfVersion1OpenWhole) {
  unpack("formats-1.tar.gz");
  for (const std::string world : {"world ", "restored "}) {
    SCOPED_TRACE(world);
    const auto ask = [&](const std::string& verb, const std::string& rest = "") {
      return ok(std::string("worldhold ").append(verb).append(" ").append(world).append(rest));
    };
    EXPECT_THAT(ask("info", "--json"),
                AllOf(HasSubstr(R"("voxels":1335,"extent":[79,50,79],"kinds":11)"), HasSubstr(R"("spawn":[0,9,0])")));
    EXPECT_EQ(ask("get", "40,-3,40 40,-1,40 9,44,9 2,45,2"), "stone\nair\n#3366cc\nchest\n");
    EXPECT_THAT(ask("players list"), AllOf(HasSubstr("bot-vkvyftag-0\tadmin"), HasSubstr("bot-vkvyftag-2\tplayer")));
    EXPECT_EQ(ask("items list", "bot-vkvyftag-0"),
              "coin\t95\nstone\t20\nwood\t20\nsword\t1\t612489549324943360\tÜnïque\n");
    EXPECT_EQ(ask("items list", "2,45,2"), "coin\t12\n");
    EXPECT_EQ(ask("history", "--csv | wc -l"), "605\n");
    ask("audit");
    ask("check");
    ask("rollback", "--player bot-vkvyftag-0 --apply");
    EXPECT_NE(ask("get", "40,-1,40"), "air\n");
  }
}

// Its server was killed after a second rollback, which is in the journal alone, and came after the backup. Most of its
// ledger is down to sums. The rules keep a sign, a claim, a stored value, persistent entities and timers.
TEST_F(ReleasedFormats, AKilledWorldOfVersion1OpensWithItsGame) {
  unpack("formats-1-killed.tar.gz");
  for (const std::string world : {"world", "restored"}) {
    SCOPED_TRACE(world);
    EXPECT_THAT(ok("worldhold audit --json " + world), HasSubstr(R"("minted":76,"burned":3,"held":73)"));
    EXPECT_EQ(ok("worldhold items list " + world + " ann"), "coin\t67\nmap\t1\t1585267068834873344\tnorth\n");
    serve(world);
    CPlayer ann(url, {.name = "ann"});
    const auto look = [&] {
      ann.until([&] { return wh_act(ann.client, "look", nullptr, 0) != 0; });
      return std::string(ann.next(WH_EVENT_CHAT).text);
    };
    if (world == "world") {
      EXPECT_EQ(look(), "welcome free rude 3");
      ok("worldhold rollback world --apply --undo 2");
    }
    EXPECT_EQ(look(), "welcome mine rude 3");
    ok("worldhold rollback --apply --undo 1 " + world);
    EXPECT_EQ(look(), "rude mine rude 3");
    ok("worldhold check " + world);
    stop(SIGTERM);
  }
}

}  // namespace
}  // namespace worldhold
