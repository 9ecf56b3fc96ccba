#include <nlohmann/json.hpp>

#include "open_world.hpp"
#include "worldhold/base/random.hpp"
#include "worldhold/world/times.hpp"

namespace worldhold {
namespace {

using ::testing::HasSubstr;
using testing::must;

class Rollback : public WorldTest {
 protected:
  using Query = std::map<std::string, std::string>;

  Rollback() {
    settings.free_building = false;
    settings.limits.line_of_sight = false;
    settings.limits.edits_per_second = 100;
    settings.starting_items = {{"brick", 100}, {"chest", 1}, {"coin", 100}};
    must(World::create(temp / "paid", settings));
    open.emplace(temp / "paid");
    ada = open->join("Ada");
    bob = open->join("Bob");
  }

  nlohmann::json ask(const std::string& method, const std::string& path, const Query& query = {}) {
    return nlohmann::json::parse(must(open->call({method, "/admin/" + path, query})));
  }
  nlohmann::json apply(Query query) {
    query["apply"] = "true";
    return ask("POST", "rollbacks", query);
  }
  void edit(SessionId who, VoxelPos pos, MaterialId material) {
    ASSERT_EQ(open->edit(who, pos, material), Refusal::none);
  }
  void use(SessionId who, ItemVerb verb, const Item& item) {
    open->commands.items.push_back(
        {who, ++open->requests, {.verb = verb, .key = open->requests, .container = near, .items = {item}}});
    ASSERT_EQ(open->outcome(open->requests), Refusal::none);
  }
  int held(const std::string& holder, const std::string& kind) {
    const nlohmann::json holding = ask("GET", "items", {{"holder", holder}});
    for (const auto& item : holding["items"]) {
      if (item["kind"] == kind) return item["amount"];
    }
    return 0;
  }
  std::string now() {
    open->tick();
    return ask("GET", "history", {{"limit", "1"}})["events"][0]["time"];
  }

  std::optional<OpenWorld> open;
  SessionId ada, bob;
  const VoxelPos ground = near - VoxelPos{0, 1, 0}, step{1, 0, 0};
};

TEST_F(Rollback, PreviewsSparesLaterWorkTakesTheLootOnceAndIsUndone) {
  for (const VoxelPos pos : {ground, ground + step, ground + step + step}) edit(bob, pos, materials::air);
  edit(bob, near, materials::brick);
  edit(ada, ground + step, materials::brick);
  ask("POST", "items/transfer", {{"from", "Bob"}, {"to", "Ada"}, {"kind", "grass"}});

  nlohmann::json preview = ask("POST", "rollbacks", {{"player", "bob"}});
  EXPECT_EQ(open->name_at(ground), "air");
  const nlohmann::json done = apply({{"player", "bob"}});
  preview["rollback"] = 1;
  EXPECT_EQ(done, preview);
  EXPECT_EQ(done["voxels"], 3);
  EXPECT_EQ(done["spared"], 1);
  EXPECT_EQ(done["items"][1]["missing"], 1);
  EXPECT_EQ(done["items"][1]["traded_on"][0]["to"], "Ada");
  const auto scene = [&] {
    return open->name_at(ground) + " " + open->name_at(ground + step) + " " + open->name_at(near);
  };
  EXPECT_EQ(scene(), "grass brick air");
  EXPECT_EQ(std::pair(held("Bob", "grass"), held("Bob", "brick")), std::pair(0, 100));

  // Only what was missing is still due.
  ask("POST", "items/transfer", {{"to", "Bob"}, {"kind", "grass"}, {"amount", "5"}});
  EXPECT_EQ(apply({{"player", "bob"}})["voxels"], 0);
  apply({{"player", "bob"}});
  EXPECT_EQ(std::pair(held("Bob", "grass"), held("Bob", "brick")), std::pair(4, 100));

  for (int twice = 0; twice < 2; ++twice) apply({{"rollback", "1"}});
  EXPECT_EQ(scene(), "air brick brick");
  EXPECT_EQ(std::pair(held("Bob", "grass"), held("Bob", "brick")), std::pair(6, 99));
  EXPECT_TRUE(ask("GET", "audit")["faults"].empty());
}

TEST_F(Rollback, GivesARobbedAndBrokenChestItsContentsBackAndKeepsAFullOne) {
  edit(ada, near, materials::builtin_count);
  use(ada, ItemVerb::deposit, {"coin", 60});
  use(bob, ItemVerb::withdraw, {"coin", 10});
  edit(bob, near, materials::air);
  EXPECT_EQ(ask("GET", "history", {{"action", "take"}})["events"][0]["amount"], 10);
  apply({{"player", "Bob"}});
  EXPECT_EQ(open->name_at(near), "chest");
  EXPECT_EQ(std::tuple(held(to_string(near), "coin"), held("Bob", "coin"), held("Bob", "chest")),
            std::tuple(60, 100, 1));

  use(bob, ItemVerb::deposit, {"coin", 1});
  EXPECT_EQ(apply({{"player", "Ada"}})["spared"], 1);
  EXPECT_EQ(std::tuple(open->name_at(near), held("Ada", "coin"), held("Ada", "chest")), std::tuple("chest", 100, 0));
}

TEST_F(Rollback, TwoGriefersOnOneVoxelAreUndoneInTurn) {
  edit(ada, ground, materials::air);
  edit(bob, ground, materials::brick);
  EXPECT_EQ(apply({{"player", "Ada"}})["spared"], 1);
  apply({{"player", "Bob"}});
  apply({{"player", "Ada"}});
  EXPECT_EQ(open->name_at(ground), "grass");
}

TEST_F(Rollback, RestoresABoxToAnyPastTimeThroughEditsFillsAndRollbacks) {
  const VoxelBox all{{-2, -2, -2}, {1, 1, 1}}, part{{-1, -2, -2}, {1, 0, 1}};
  std::vector<VoxelPos> places;
  all.for_each([&](VoxelPos pos) { places.push_back(pos); });
  const auto look = [&] { return must(must(WorldReader::open(*open)).read_positions(places)); };
  std::vector<std::pair<std::string, std::vector<MaterialId>>> moments;
  Random random(7);
  for (int round = 0; round < 40; ++round) {
    const auto any = [&] { return places[random.below(places.size())]; };
    must(open->fill(to_string(any()) + ":" + to_string(any()), std::array{"air", "glass", "#102030"}[random.below(3)]));
    for (int i = 0; i < 3; ++i) open->edit(i == 0 ? ada : bob, any(), i == 1 ? materials::air : materials::brick);
    moments.emplace_back(format_instant(must(parse_time(now(), 0)) + 1), look());
    if (round % 3 != 2) continue;
    const auto& [since, then] = moments[random.below(moments.size())];
    std::vector<MaterialId> expected = look();
    for (std::size_t i = 0; i < places.size(); ++i) expected[i] = part.contains(places[i]) ? then[i] : expected[i];
    apply({{"box", to_string(part)}, {"since", since}});
    ASSERT_EQ(look(), expected) << round;
    open->tick();
  }
  EXPECT_TRUE(ask("GET", "audit")["faults"].empty());
}

TEST_F(Rollback, OneThatIsCutShortIsFinishedAtTheNextOpening) {
  edit(bob, ground, materials::air);
  open->world->interrupt();
  EXPECT_THAT(testing::message_of(open->call({"POST", "/admin/rollbacks", {{"apply", "true"}}})),
              HasSubstr("partly done"));
  open.reset();
  open.emplace(temp / "paid");
  EXPECT_EQ(std::pair(open->name_at(ground), held("Bob", "grass")), std::pair(std::string("grass"), 0));
  EXPECT_THAT(testing::message_of(open->call({"POST", "/admin/rollbacks", {{"playre", "Bob"}}})),
              HasSubstr("nearest is 'player'"));
}

TEST(Times, AreTakenAsPeopleTypeThem) {
  setenv("TZ", "America/New_York", 1);
  const std::int64_t now = must(parse_time("2026-12-31T18:00:00Z", 0));
  for (const auto& [typed, meant] :
       std::map<std::string, std::string>{{"2h", "2026-12-31T16:00:00.000Z"},
                                          {" 1.5 hours ago ", "2026-12-31T16:30:00.000Z"},
                                          {"1D 12H", "2026-12-30T06:00:00.000Z"},
                                          {"2026-12-31 18:00", "2026-12-31T23:00:00.000Z"},
                                          {"2026-7-1", "2026-07-01T04:00:00.000Z"},
                                          {"9:30", "2026-12-31T14:30:00.000Z"},
                                          {"yesterday 18:00 UTC", "2026-12-30T18:00:00.000Z"},
                                          {"today", "2026-12-31T05:00:00.000Z"},
                                          {"2026-12-31T18:00:05.25-0330", "2026-12-31T21:30:05.250Z"},
                                          {"2026-12-31 18:00 +01:00", "2026-12-31T17:00:00.000Z"},
                                          {"2026/07/01 12:00 Europe/Berlin", "2026-07-01T10:00:00.000Z"},
                                          {"2026-12-31 18:00 UTC+2", "2026-12-31T16:00:00.000Z"}}) {
    EXPECT_EQ(parse_time(typed, now).map(format_instant).value_or("refused"), meant) << typed;
  }
  for (const auto& [typed, cause] : std::map<std::string, std::string>{{"2026-11-01 1:30", "came twice"},
                                                                       {"2026-03-08 2:30", "never was"},
                                                                       {"01/02/2026", "not a time"},
                                                                       {"2026-02-30", "not a time"},
                                                                       {"5", "not a time"},
                                                                       {"", "not a time"},
                                                                       {"18:00 Mars", "no zone"}}) {
    EXPECT_THAT(testing::message_of(parse_time(typed, now)), HasSubstr(cause)) << typed;
  }
}

}  // namespace
}  // namespace worldhold
