#include <nlohmann/json.hpp>
#include "c_player.hpp"
#include "served.hpp"
#include "worldhold/net/address.hpp"
#include "worldhold/net/http_server.hpp"
#include "worldhold/net/port.hpp"
#include "worldhold/testing/engines.hpp"
#include "worldhold/voxel/material.hpp"

namespace worldhold {
namespace {

using ::testing::HasSubstr;

class Games : public ServedTest {
 protected:
  void write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories((temp / name).parent_path());
    std::ofstream(temp / name) << text;
  }
  static std::string ask(CPlayer& player, const char* line) {
    player.until([&] { return wh_say(player.client, line); });
    return player.next(WH_EVENT_CHAT).text;
  }
};

TEST_F(Games, SurvivalPassesItsOwnTestsAndABrokenRuleFailsThem) {
  EXPECT_THAT(ok("worldhold new w --game survival && worldhold test w"), HasSubstr("ok      tests/play.lua"));
  ok("sed -i 's/items.burn(player, \"arrow\")/items.burn(player, {})/' w/game/bow.lua");
  const Ran ran = run("worldhold test w/game");
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.out, ::testing::ContainsRegex("FAILED .*arrow.*bow.lua:[0-9]+: items.burn: expected a string"));
  EXPECT_THAT(refused("worldhold new v --game nope"), HasSubstr("there is no game 'nope'"));
  ok("test ! -e v");
}

TEST_F(Games, TheReferenceIsCurrentAndTheTutorialPassesItsTest) {
  const std::string docs = "'" + (testing::project_root() / "docs").string() + "'";
  ok("worldhold api | diff - " + docs + "/lua-api.md");
  // Each of its Lua blocks starts with the name of its file.
  ok("mkdir -p g/tests && awk '/^```lua/ { getline; file = \"g/\" $2; next } /^```/ { file = \"\" } file { print "
     ">>file }' " +
     docs + "/tutorial.md && worldhold test g");
}

TEST_F(Games, ReloadOnSaveKeepsTheOldRulesIfTheNewFailAndReplays) {
  const auto rules = [](const std::string& word) {
    return "define.command('hi', {}, function(player) store.set('n', (store.get('n') or 0) + 1) message.tell(player, "
           "'" +
           word + "' .. store.get('n')) end)";
  };
  write("g/main.lua", rules("one"));
  ok("worldhold new w --terrain flat --game g");
  serve("w --record tape");
  CPlayer ann(url, {.name = "ann"});
  EXPECT_EQ(ask(ann, "/hi"), "one1");
  write("w/game/main.lua", "\nthis is no Lua");
  eventually("grep -q 'the old rules stay.*main.lua:2:' log");
  EXPECT_EQ(ask(ann, "/hi"), "one2");
  write("w/game/main.lua", rules("two"));
  eventually("grep -q 'is reloaded' log");
  EXPECT_EQ(ask(ann, "/hi"), "two3");
  EXPECT_THAT(ok("worldhold costs w"), ::testing::AllOf(HasSubstr("command hi at main.lua:1"), HasSubstr("ann")));
  EXPECT_THAT(ok("curl -s $URL/metrics"),
              HasSubstr("worldhold_handler_runs_total{handler=\"command hi at main.lua:1\"} 1"));
  ok("worldhold bots $URL --count 20 --seconds 1 --scenario build && worldhold items give w ann coin 3");
  stop(SIGTERM);
  EXPECT_GT(nlohmann::json::parse(ok("worldhold replay tape --json"))["ticks"], 20);
  EXPECT_THAT(refused("worldhold serve w --record tape"), HasSubstr("is there already"));
  EXPECT_THAT(refused("worldhold replay log"), HasSubstr("no recording"));

  write("w/game/main.lua", "error('typo')");
  EXPECT_THAT(refused("worldhold serve w --listen 127.0.0.1:0"), HasSubstr("main.lua:1: typo"));
}

TEST_F(Games, ARollbackAndItsUndoingBringBackVoxelDataAndClaims) {
  write("g/main.lua", R"(
    local sign, plot = { x = 2, y = 0, z = 0 }, { x = 100, y = 0, z = 100 }
    on("edited", function(player, pos, before, after)
      if after == "lamp" then claims.add(player, plot, plot) elseif before == "lamp" then claims.remove(plot) end
    end)
    define.command("write", { "words: string" }, function(player, words)
      world.set(sign, "air") world.set(sign, "planks") world.set_data(sign, words) message.tell(player, "written")
    end)
    define.action("look", {}, function(player)
      message.tell(player, tostring(world.data(sign)) .. (claims.at(plot) and " claimed" or " free"))
    end))");
  ok("worldhold new w --terrain flat --game g && sed -i '/^free_building/s/false/true/' w/worldhold.toml");
  serve();
  CPlayer ann(url, {.name = "ann"}), bob(url, {.name = "bob"});
  const auto look = [&] {
    wh_act(ann.client, "look", nullptr, 0);
    return std::string(ann.next(WH_EVENT_CHAT).text);
  };
  const auto after = [&](const std::string& filter) {
    ok("worldhold rollback w --apply " + filter);
    return look();
  };
  ask(ann, "/write welcome");
  ask(bob, "/write rude");
  EXPECT_EQ(after("--player bob"), "welcome free");
  EXPECT_EQ(after("--undo 1"), "rude free");
  ok("worldhold fill w 2,0,0:2,0,0 glass");
  EXPECT_EQ(after("--action fill"), "rude free");

  ann.until([&] { return wh_edit(ann.client, 0, 0, 3, materials::lamp) != 0; });
  ann.next(WH_EVENT_EDIT_SAVED);
  EXPECT_EQ(look(), "rude claimed");
  EXPECT_EQ(after("--box 0,0,3:0,0,3"), "rude free");
  EXPECT_EQ(after("--undo 4"), "rude claimed");
  EXPECT_EQ(after("--box 2,0,0:2,0,0"), "nil claimed");
  EXPECT_EQ(after("--undo 6"), "rude claimed");

  // A fill leaves the data where it is, and the edit after it drops that.
  const std::string filled = now();
  ok("worldhold fill w 2,0,0:2,0,0 glass");
  ask(bob, "/write other");
  EXPECT_EQ(after("--box 2,0,0:2,0,0 --since " + filled), "rude claimed");
}

TEST_F(Games, ARollbackDropsMoreVoxelDataThanOneTransactionMay) {
  write("g/main.lua", R"(
    define.command("lay", { "y: integer" }, function(player, y)
      world.fill({ x = 32, y = y, z = 32 }, { x = 63, y = y + 3, z = 63 }, "planks")
      for i = 0, 4095 do world.set_data({ x = 32 + i % 32, y = y + i // 1024, z = 32 + i // 32 % 32 }, "mine") end
      message.tell(player, "laid")
    end)
    define.action("look", {}, function(player) message.tell(player, tostring(world.data({ x = 63, y = 51, z = 63 }))) end))");
  ok("worldhold new w --terrain flat --game g");
  serve();
  CPlayer ann(url, {.name = "ann"});
  for (const char* line : {"/lay 32", "/lay 36", "/lay 40", "/lay 44", "/lay 48"}) ASSERT_EQ(ask(ann, line), "laid");
  for (const auto& [filter, data] : {std::pair("--player ann", "nil"), {"--undo 1", "mine"}}) {
    EXPECT_THAT(ok(std::string("worldhold rollback w --apply --json ") + filter), HasSubstr(R"("voxels":20480)"));
    wh_act(ann.client, "look", nullptr, 0);
    EXPECT_STREQ(ann.next(WH_EVENT_CHAT).text, data);
  }
}

TEST_F(Games, LastingStateMovesToPostgresAndOutlastsKillsThere) {
  write("g/main.lua", R"(define.entity("post", { persistent = true })
    define.command("step", {}, function(player)
      local n = #store.keys("key")
      store.set("key" .. n, n)
      store.set("last" .. n - 1, nil)
      store.set("last" .. n, true)
      entity.spawn("post", entity.position(player))
    end)
    define.action("saved", {}, function() store.set("flush", game.time()) end)
    define.command("look", {}, function(player)
      message.tell(player, #store.keys("key") .. store.keys("last")[1] .. #entity.nearby(entity.position(player), 9, "post"))
    end))");
  ok("worldhold new w --terrain flat --game g");
  for (const std::string expected : {"1last01", "2last12", "3last23", "4last34"}) {
    serve();
    CPlayer ann(url, {.name = "ann"});
    ann.until([&] { return wh_say(ann.client, "/step"); });
    EXPECT_EQ(ask(ann, "/look"), expected);
    wh_act(ann.client, "saved", nullptr, 0);
    ann.next(WH_EVENT_DONE);
    stop(SIGKILL);
    if (expected[0] == '1') ok("worldhold database w '" + testing::PostgresSchema().url + "'");
  }
}

TEST_F(Games, CallsAllowedHostsAndBans) {
  net::Port port = testing::must(net::bind_port(Address::v4({127, 0, 0, 1}, 0)));
  const std::string shop = "http://" + net::to_string(port.address);
  const auto mock = testing::must(net::HttpServer::start(
      std::move(port.listener), {{.method = "POST", .path = "/order", .handler = [](const net::HttpRequest& request) {
                                    return net::HttpResponse{
                                        201, request.body +
                                                 std::string(net::find_field(request.headers, "X-Key").value_or(""))};
                                  }}}));
  write("g/main.lua",
        "define.reply('paid', function(status, body, player) message.tell(player, status .. body) end)\n"
        "define.command('buy', {}, function(player) http.send('" +
            shop +
            "/order', { body = 'hat', headers = { ['X-Key'] = '!' }, reply = 'paid', data = player }) end)\n"
            "define.command('cheat', {}, function(player) players.ban(player, 600, 'cheating') end)");
  ok("worldhold new w --terrain flat --game g && echo 'http_origins = [\"" + shop + "\"]' >>w/worldhold.toml");
  serve();
  CPlayer ann(url, {.name = "ann"});
  EXPECT_EQ(ask(ann, "/buy"), "201hat!");
  wh_say(ann.client, "/cheat");
  wh_status status{};
  ann.until([&] { return wh_get_status(ann.client, &status), status.state == WH_ENDED; });
  EXPECT_THAT(status.reason, HasSubstr("cheating"));
}

TEST_F(Games, OneInCppLinksTheServer) {
  std::FILE* input = popen(in_folder("exec turrets w 127.0.0.1:0 >url").c_str(), "w");
  eventually("grep -q listening url");
  const std::string line = contents("url");
  {
    CPlayer ann(line.substr(10, line.size() - 11), {.name = "ann"});
    EXPECT_THAT(ask(ann, "/nope"), HasSubstr("/turret"));
    wh_say(ann.client, "/turret");
    std::size_t count = 0;
    const wh_entity* seen = nullptr;
    ann.until([&] { return seen = wh_entities(ann.client, &count), count == 1 && seen->yaw > 1; });
    wh_entity_type type{};
    ASSERT_TRUE(wh_get_entity_type(ann.client, seen->type, &type));
    EXPECT_STREQ(type.name, "turret");
  }
  EXPECT_EQ(pclose(input), 0);
  EXPECT_THAT(ok("worldhold audit w --json"), HasSubstr("\"burned\":10"));
}

}  // namespace

}  // namespace worldhold
