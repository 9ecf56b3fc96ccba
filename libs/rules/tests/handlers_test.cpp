#include "table.hpp"

namespace worldhold::rules {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

TEST(Handlers, AnErrorUndoesAllThatTheHandlerDid) {
  Table table(R"(
    define.player({ mana = { max = 9 } })
    define.entity("rock", {})
    define.timer("later", function() message.broadcast("fired") end)
    local here = { x = 3, y = 30, z = 3 }
    define.action("all", { "fail: boolean" }, function(player, fail)
      world.set(here, "brick")
      world.set_data(here, { note = 1 })
      items.mint(player, "stone", 5)
      entity.attach(player, entity.spawn("rock", here), { x = 0, y = 1, z = 0 })
      entity.set(player, "mana", 7)
      store.set("key", 1)
      facts.set("fact", 1)
      claims.add(player, here, here)
      timer.start("later", 0)
      message.broadcast("said")
      http.send("https://shop.test/paid")
      if fail then players.kick(player, "bye") error("oops") end
    end)
    define.action("look", {}, function(player)
      game.refuse(json.encode({ world.get(here), world.data(here) or false, items.count(player, "stone"), #entity.nearby(here, 9, "rock"),
        entity.position(player).y > 20, entity.get(player, "mana"), store.get("key") or 0, facts.get("fact") or 0, claims.at(here) ~= nil }))
    end))",
              {.http_origins = {"https://shop.test"}});
  EXPECT_EQ(table.act("all", {"true"}), describe(Refusal::rules_failed));
  EXPECT_THAT(table.log(), ElementsAre(HasSubstr("main.lua:18: oops")));
  EXPECT_EQ(table.act("look"), R"(["air",false,0,0,false,0,0,0,false])");
  table.step(5);
  EXPECT_THAT(table.chat, IsEmpty());
  EXPECT_THAT(table.errands, IsEmpty());
  EXPECT_THAT(table.ended, IsEmpty());

  table.committing = false;
  table.commands.acts.push_back({SessionId{1}, 99, 0, {}, "all", {"false"}});
  table.step(10);
  EXPECT_THAT(table.chat, ElementsAre("said", "fired"));
  EXPECT_THAT(table.errands, IsEmpty());
  table.committing = true;
  table.step(2);
  EXPECT_EQ(table.errands.size(), 1);
  EXPECT_EQ(table.act("look"), R"(["brick",{"note":1},5,1,true,7,1,1,true])");
}

TEST(Handlers, PcallCatchesNeitherAParkingNorARefusal) {
  Table table(R"(define.action("far", {}, function(player)
    items.mint(player, "stone")
    message.tell(player, select(2, pcall(world.get, { x = 5000, y = -20, z = 0 })) .. items.count(player, "stone"))
  end)
  define.action("poor", {}, function(player) pcall(items.burn, player, "wood") message.tell(player, "went on") end))");
  EXPECT_EQ(table.act("far"), "done");
  EXPECT_EQ(table.act("poor"), describe(Refusal::not_enough));
  EXPECT_THAT(table.chat, ElementsAre("stone1"));
}

TEST(Handlers, OnlyAllowedOriginsAreCalled) {
  Table table("define.action('call', { 'url: string' }, function(_, url) http.send(url) end)",
              {.http_origins = {"https://shop.test"}});
  EXPECT_EQ(table.act("call", {"https://shop.test/a?b"}), "done");
  for (const char* url : {"https://shop.test.evil.test/", "https://shop.test@evil.test/", "https://shop.test:8080/",
                          "http://shop.test/"}) {
    EXPECT_EQ(table.act("call", {url}), describe(Refusal::rules_failed)) << url;
  }
}

TEST(Handlers, ArgumentsAreCheckedAgainstTheirTypes) {
  Table table(R"(define.action("go", { "n: integer", "at: position", "who: entity?" }, function(player, n, at, who)
    game.refuse(json.encode({ n, at.y, who == player })) end)
    define.command("echo", { "words: text" }, function(player, words) message.tell(player, words) end))");
  EXPECT_EQ(table.act("go", {"3", "1,2.5,3", std::to_string(value_of(table.entities[1]))}), "[3,2.5,true]");
  EXPECT_EQ(table.act("go", {"3"}), "usage: go <n> <at> [who]");
  EXPECT_EQ(table.act("go", {"3.5", "1,2,3"}), "expected a whole number for <n>");
  EXPECT_THAT(table.act("go", {"3", "1,nan,3"}), HasSubstr("expected a position"));
  EXPECT_THAT(table.act("go", {"3", "1,2,3", "999"}), HasSubstr("expected an entity"));
  EXPECT_EQ(table.act("echo", {"x"}), "the game has no such action");
  for (const char* line : {"/echo  a b", "/help", "/nope"}) table.commands.chat.push_back({SessionId{1}, line});
  table.step();
  EXPECT_THAT(table.chat, ElementsAre("a b", "/echo <words>", HasSubstr("no such command")));
}

TEST(Handlers, ClaimsHoldAgainstEveryCause) {
  Table table(R"(
    local inside, outside = { x = 20, y = -3, z = 0 }, { x = 23, y = -3, z = 0 }
    define.timer("fuse", function() world.set(inside, "air") end)
    define.action("claim", {}, function(player) assert(claims.add(player, { x = 0, y = -9, z = -9 }, { x = 21, y = 9, z = 9 })) end)
    define.action("set", {}, function() world.set(inside, "air") end)
    define.action("fill", {}, function() world.fill(inside, outside, "air") end)
    define.action("paste", {}, function() world.paste(inside, { legend = { a = "air" }, layers = { { "a  a" } } }) end)
    define.action("fuse", {}, function() timer.start("fuse", 0) end)
    define.action("blast", {}, function() world.blast(outside, 5) end)
    define.action("look", {}, function() game.refuse(tostring(world.get(inside) == "air") .. tostring(world.get(outside) == "air")) end))");
  table.join(2);
  EXPECT_EQ(table.act("claim"), "done");
  for (const char* action : {"set", "fill", "paste"})
    EXPECT_EQ(table.act(action, {}, 2), describe(Refusal::claimed)) << action;
  EXPECT_EQ(table.act("fuse", {}, 2), "done");
  EXPECT_EQ(table.act("look"), "falsefalse");
  EXPECT_EQ(table.act("blast", {}, 2), "done");
  EXPECT_EQ(table.act("look"), "falsetrue");
  EXPECT_EQ(table.act("paste"), "done");
  EXPECT_EQ(table.act("look"), "truetrue");
}

TEST(Handlers, OnePlayersMachinesSlowOnlyThemselves) {
  Table table(R"(
    define.timer("machine", function(work)
      for _ = 1, work do end
      message.broadcast(tostring(work))
      timer.start("machine", 0, work)
    end)
    define.action("build", { "work: integer" }, function(_, work) timer.start("machine", 0, work) end))");
  table.join(2);
  table.act("build", {"10"}, 2);
  for (int i = 0; i < 3; ++i) table.act("build", {"1000000"});
  table.chat.clear();
  table.step(100);
  EXPECT_EQ(std::count(table.chat.begin(), table.chat.end(), "10"), 100);
  EXPECT_NEAR(std::count(table.chat.begin(), table.chat.end(), "1000000"), 10, 1);
  const GameCosts costs = table.simulation.costs();
  EXPECT_EQ(costs.owners.at(0).first, AvatarId{1});
  EXPECT_THAT(costs.handlers, ::testing::Contains(::testing::Field(&HandlerCost::name, "timer machine at main.lua:2")));
}

TEST(Handlers, AMachineThatBreedsStopsAtItsOwnersLimit) {
  Table table(R"(define.timer("breed", function() for _ = 1, 50 do timer.start("breed", 0) end end)
    define.action("build", {}, function() timer.start("breed", 0) end))");
  table.join(2);
  table.act("build");
  table.step(20);
  EXPECT_THAT(table.log(), ::testing::Contains(HasSubstr("at most 16,384 timers")));
  EXPECT_EQ(table.act("build", {}, 2), "done");
}

TEST(Handlers, AReloadKeepsFieldsByNameAndAFailedOneChangesNothing) {
  const std::string look =
      "define.action('look', {}, function() game.refuse(json.encode(entity.get(store.get('it'), 'hp'))) end)";
  Table table(
      "define.entity('a', {}) define.entity('b', { fields = { hp = { max = 9 } } })"
      "on('start', function() entity.spawn('a', { x = 0, y = 0, z = 0 }) store.set('it', entity.spawn('b', { x = 0, y "
      "= 0, z = 0 }, { hp = 7 })) end)" +
      look);
  table.install("define.entity('b', { fields = { armour = {}, hp = { max = 100, step = 0.5 } } })" + look);
  EXPECT_EQ(table.act("look"), "7");
  EXPECT_EQ(table.simulation.stats().entities, 1);
  auto broken = testing::must(load_main("define.ore('mithril', { share = 0.1 })"));
  EXPECT_THAT(testing::message_of(table.simulation.install(std::move(broken), "0123456789abcdef")),
              HasSubstr("'mithril' is not defined"));
  EXPECT_EQ(table.act("look"), "7");
}

TEST(Handlers, MutesAndChatFiltersKeepLinesFromOthers) {
  Table table(R"(on("chat", function(player, text)
    if text == "rude" then players.mute(player, 2) end
    if text == "secret" then return false, "not here" end
  end))");
  for (const char* line : {"secret", "rude", "sorry", "hello"}) {
    table.commands.chat.push_back({SessionId{1}, line});
    table.step(25);
  }
  EXPECT_THAT(table.chat, ElementsAre("not here", "rude", "you are muted", "hello"));
}

TEST(Handlers, WhileNothingCanBeSavedOnlyLastingChangesAreRefused) {
  Table table(
      "define.action('keep', {}, function() store.set('k', 1) end) define.action('wave', {}, function() "
      "message.broadcast('hi') end)");
  table.inbox.progress.refusing = Refusal::disk_full;
  EXPECT_EQ(table.act("keep"), describe(Refusal::disk_full));
  EXPECT_EQ(table.act("wave"), "done");
}

TEST(Handlers, ALiarIsCaughtAndGivenNoMorePaths) {
  Table table(R"(define.entity("wolf", { physics = "walking", client_paths = true })
    define.action("hunt", {}, function() entity.go_to(entity.spawn("wolf", { x = 20, y = 0, z = 0 }), { x = 22, y = 0, z = 0 }) end))");
  for (std::uint64_t session = 2; session <= 5; ++session) table.join(session);
  int asked_of_liar = 0;
  for (int round = 0; round < 30; ++round) {
    table.commands.acts.push_back({SessionId{1}, 1, 0, {}, "hunt"});
    for (int tick = 0; tick < 6; ++tick) {
      table.step();
      for (const auto& [session, job] : table.frame.jobs) {
        EXPECT_NE(session, SessionId{1}) << "the owner has a stake";
        const bool lies = session == SessionId{2};
        asked_of_liar += lies ? 1 : 0;
        table.commands.paths.push_back(
            {session, job.job, std::vector{job.from + VoxelPos{1, 0, lies ? 1 : 0}, job.to}});
      }
    }
  }
  EXPECT_EQ(asked_of_liar, 1);
  EXPECT_EQ(table.simulation.stats().paths.liars, 1);
  EXPECT_GT(table.simulation.stats().paths.taken_on_trust, 20);
}

}  // namespace

}  // namespace worldhold::rules
