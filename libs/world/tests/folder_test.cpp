#include <fstream>
#include <thread>

#include "open_world.hpp"

namespace {
thread_local std::size_t allocations = 0;
}

void* operator new(std::size_t size) {
  ++allocations;
  return std::malloc(size);
}
void* operator new(std::size_t size, const std::nothrow_t&) noexcept { return operator new(size); }
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

namespace worldhold {
namespace {

using ::testing::HasSubstr;
using testing::message_of;
using testing::must;
using WorldFolder = WorldTest;

TEST_F(WorldFolder, AWarmTickAllocatesNothing) {
  OpenWorld open(folder);
  for (int i = 0; i < 20; ++i) open.join("p" + std::to_string(i));
  std::size_t in_ticks = 0;
  for (std::uint32_t tick = 0; tick < 300; ++tick) {
    for (const Joined& player : open.news.joined) {
      const Look turning{static_cast<std::uint16_t>(tick * 4096)};
      open.commands.steering.push_back({player.session, player.entity, tick + 1, {.forward = 127, .look = turning}});
      if (tick % 10 == 0)
        open.commands.edits.push_back({player.session, tick, near + VoxelPos{0, 3, 0}, materials::glass});
    }
    const std::size_t before = allocations;
    open.world->tick(open.commands, open.frame);
    if (tick >= 150) in_ticks += allocations - before;
    open.world->pump();
  }
  EXPECT_EQ(open.world->status().requests_saved, 600U);
  EXPECT_EQ(in_ticks, 0U);
}

TEST_F(WorldFolder, AGuestsNameIsBoundToItsSecretWithoutRegardToCase) {
  const Identity first = must(OpenWorld(folder).world->sign_in_guest("Zoë Ω", a_secret, {}));
  const OpenWorld open(folder);
  const Identity again = must(open.world->sign_in_guest("ZOË ω", a_secret, {}));
  EXPECT_EQ(again.avatar, first.avatar);
  EXPECT_EQ(again.name, "Zoë Ω");
  EXPECT_EQ(open.world->sign_in_guest("zoë ω", "another secret, just as long", {}).error().code, Errc::denied);
  for (const char* name : {"", " a", "a  b", "a\n", "<b>", "a'; --", "\xff", "a23456789012345678901234567890123"}) {
    EXPECT_EQ(open.world->sign_in_guest(name, a_secret, {}).error().code, Errc::invalid_argument) << name;
  }
  EXPECT_THAT(message_of(open.world->sign_in_guest("Bob", "short", {})), HasSubstr("16 to 256"));
  EXPECT_THAT(message_of(open.world->sign_in_guest("Bob", a_secret, {0, -1501})), HasSubstr("1500 m"));
}

TEST_F(WorldFolder, OfGuestsWhoRaceForANameOneGetsIt) {
  const OpenWorld open(folder, {});
  std::atomic<int> winners = 0;
  std::atomic<int> losers = 0;
  std::vector<std::thread> threads(4);
  for (std::size_t i = 0; i < threads.size(); ++i) {
    threads[i] = std::thread([&, secret = std::string(a_secret) + std::to_string(i)] {
      for (int name = 0; name < 30; ++name) {
        const auto identity = open.world->sign_in_guest(std::to_string(name), secret, {});
        winners += identity ? 1 : 0;
        losers += !identity && identity.error().code == Errc::denied ? 1 : 0;
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(winners, 30);
  EXPECT_EQ(losers, 90);
}

TEST_F(WorldFolder, HasOneServerWhoseTokenOnlyItsOwnerReads) {
  const OpenWorld server(folder);
  EXPECT_FALSE(must(AdminAccess::find(folder)));
  auto access = must(AdminAccess::publish(folder, "http://127.0.0.1:1"));
  EXPECT_THAT(refusal_to_open(), HasSubstr("is open in another server, at http://127.0.0.1:1"));
  const std::string token = must(AdminAccess::find(folder))->token;
  EXPECT_TRUE(access->identify("Bearer " + token));
  EXPECT_FALSE(access->identify("Bearer " + std::string(token.size(), '0')));
  EXPECT_FALSE(access->identify(""));
  using std::filesystem::perms;
  EXPECT_EQ(std::filesystem::status(folder / "admin").permissions(), perms::owner_read | perms::owner_write);
  copy(folder / "admin", temp / "stale");
  access.reset();
  copy(temp / "stale", folder / "admin");
  EXPECT_FALSE(must(AdminAccess::find(folder)));
}

TEST_F(WorldFolder, IsNeverMadeOverOtherFiles) {
  EXPECT_EQ(World::create(folder, {}).error().code, Errc::conflict);
  std::filesystem::remove(folder / "worldhold.toml");
  EXPECT_THAT(message_of(World::create(folder, {})), HasSubstr("not empty"));
}

TEST_F(WorldFolder, TheTerrainChangesOnlyWhileNothingLiesOnIt) {
  settings.terrain.seed = 5;
  std::ofstream(folder / "worldhold.toml") << format_settings(settings);
  must(OpenWorld(folder).fill("0,0,0:0,0,0", "lamp"));
  settings.terrain.seed = 6;
  std::ofstream(folder / "worldhold.toml") << format_settings(settings);
  EXPECT_THAT(refusal_to_open(), HasSubstr("put back terrain = \"flat\", terrain_seed = 5"));
}

TEST(Settings, ComeBackAsWrittenAndAsWindowsSavesThem) {
  const Settings settings{.terrain = {.kind = TerrainKind::empty, .seed = UINT64_MAX},
                          .spawn = VoxelPos{-1, 2, 3},
                          .listen = "[::]:1 \"'\\",
                          .allowed_origins = {"https://a.example", "b"},
                          .guests = Guests::anywhere,
                          .motion = {60, false}};
  const std::string text = format_settings(settings);
  std::string windows = "\xef\xbb\xbf";
  for (const char letter : text) windows += letter == '\n' ? "\r\n" : std::string(1, letter);
  const Settings read = must(parse_settings(windows));
  EXPECT_EQ(format_settings(read), text);
  EXPECT_EQ(read.terrain, settings.terrain);
  EXPECT_EQ(read.listen, settings.listen);
  EXPECT_EQ(read.motion, settings.motion);
}

TEST(Settings, AMistakeIsNamedWithItsLine) {
  const auto mistake = [](const std::string& line) { return message_of(parse_settings("format = 1\n" + line)); };
  EXPECT_EQ(mistake("lisen = 'x'"), "line 2: 'lisen' is not a setting; the nearest is 'listen'");
  EXPECT_THAT(mistake("max_players = 5"), HasSubstr("'players_max'"));
  EXPECT_THAT(mistake("ticks_per_second = 61"), HasSubstr("from 10 to 60"));
  EXPECT_THAT(mistake("guests = true"), HasSubstr("\"anywhere\""));
  EXPECT_THAT(mistake("listen = "), HasSubstr("line 2"));
  EXPECT_THAT(message_of(parse_settings("format = 2\nnew = 1")), HasSubstr("upgrade"));
  EXPECT_THAT(message_of(parse_settings("")), HasSubstr("format = 1"));
}

}  // namespace
}  // namespace worldhold
