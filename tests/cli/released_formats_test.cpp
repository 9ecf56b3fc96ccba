#include "shell.hpp"

namespace worldhold {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

using ReleasedFormats = ShellTest;

// Every later release has to open this world and this backup of it, so never write the fixture anew: add another.
TEST_F(ReleasedFormats, AWorldAndABackupOfVersion1OpenWhole) {
  ok("tar -xzf '" + (testing::project_root() / "tests/cli/fixtures/formats-1.tar.gz").string() + "'");
  ok("worldhold restore backup restored");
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

}  // namespace
}  // namespace worldhold
