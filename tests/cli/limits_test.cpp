#include <gmock/gmock.h>

#include "c_player.hpp"
#include "served.hpp"
#include "worldhold/net/address.hpp"
#include "worldhold/net/port.hpp"

namespace worldhold {
namespace {

using ::testing::HasSubstr;

/// What docs/limits.md states is refused by name, by programs that may not take much memory.
class Limits : public ServedTest {
 protected:
  Limits() {
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)  // Those reserve terabytes.
    preamble = "ulimit -d 1000000; ";
#endif
  }
  void expect_refusals(std::initializer_list<std::pair<std::string, std::string>> cases) const {
    for (const auto& [line, cause] : cases) EXPECT_THAT(refused(line), HasSubstr(cause)) << line;
  }
};

TEST_F(Limits, OfCommandsAndFiles) {
  ok("worldhold new w --terrain flat && long() { head -c $1 /dev/zero | tr '\\0' x; } && long 513 >513 && long 65 >65 "
     "&& long 1025 >1025");
  expect_refusals({
      {"worldhold get w 33554432,0,0", "33554431"},
      {"worldhold fill w -33554432,-33554432,-33554432:33554431,33554431,33554431 glass", "2000000 at most"},
      {"worldhold fill w 0,0,0:0,0,0 $(cat 513)", "material"},
      {"worldhold export w a.schem --box 0,0,0:999,999,999", "250 million"},
      {"worldhold export w a.vox --box 0,0,0:99999,999,99999", "limit"},
      {"worldhold export w a.schem --box 0,0,0:65535,0,0", "65535 a side"},
      {"worldhold export w a.mts --box 0,0,0:32767,0,0", "32767 a side"},
      {"worldhold new f --game survival && truncate -s 20G f/game/film && worldhold backup f f-backup", "60 MB"},
      {"worldhold items give w 0,0,0 gem 1000000000000001", "amount"},
      {"worldhold items give w 0,0,0 $(cat 65) 1", "item"},
      {"worldhold items give w 0,0,0 gem 1 --data $(cat 1025)", "item"},
      {"worldhold export w big.vox --box 0,-70,0:64,-1,0 && worldhold structure w big.vox", "64"},
      {"worldhold new h && echo 'horizon_metres = 16385' >>h/worldhold.toml && worldhold info h", "16384"},
      {"worldhold history w --limit 1000001", "1000000"},
      {"truncate -s 20G a.vox && worldhold import w a.vox", "limit"},
      {"truncate -s 20G a.schem && worldhold import w a.schem", "limit"},
      {R"({ printf '\n\0\0'; for i in $(seq 600); do printf '\n\0\0'; done; } | gzip >b.schem && worldhold import w b.schem)",
       "512"},
      {"mkdir a && truncate -s 17G a/film && worldhold assets publish a out", "16 GiB"},
      {"worldhold new v && truncate -s 20G v/worldhold.toml && worldhold info v", "256 KB"},
      {"mkdir g && truncate -s 20G g/main.lua && worldhold test g", "16 MB"},
      {"echo 'while true do end' >g/main.lua && worldhold test g", "instructions"},
      {"echo 'local t = {} for i = 1, 1e9 do t[i] = (\"x\"):rep(60000) .. i end' >g/main.lua && worldhold test g",
       "128 MB"},
      {"echo 'local f = {} for i = 1, 65 do f[\"f\" .. i] = { max = 1 } end define.entity(\"e\", { fields = f })' "
       ">g/main.lua && worldhold test g",
       "64 fields"},
      {"echo 'local f = {} for i = 1, 33 do f[\"f\" .. i] = { max = 255 } end define.entity(\"e\", { fields = f })' "
       ">g/main.lua && worldhold test g",
       "256 is the limit"},
      {"echo 'for i = 1, 2000 do define.entity(\"e\" .. i, {}) end' >g/main.lua && worldhold new u --game g && timeout "
       "60 worldhold serve u --listen 127.0.0.1:0",
       "1,023"},
  });
}

TEST_F(Limits, OfRequestsAndHandlers) {
  ok("mkdir g");
  std::ofstream(temp / "g/main.lua") << R"(
    define.item("gem") for i = 1, 200 do define.item("gem" .. i) end
    define.entity("post", {}) define.timer("later", function() end)
    local here, far = { x = 0, y = 0, z = 0 }, { x = 9999, y = 999, z = 9999 }
    local tries = {
      fill = function() world.fill(here, far, "glass") end,
      moves = function(player) for _ = 1, 2000 do items.mint(player, "gem") end end,
      stacks = function(player) for i = 1, 200 do items.mint(player, "gem" .. i) end end,
      changes = function() for i = 1, 20000 do store.set("k" .. i, 1) end end,
      facts = function() for i = 1, 5000 do facts.set("k" .. i, 1) end end,
      value = function() store.set("k", { ("x"):rep(60000), ("y"):rep(60000) }) end,
      datum = function() world.set_data(here, ("x"):rep(20000)) end,
      ray = function() world.cast(here, far, 1e6) end,
      search = function() entity.nearby(here, 1e6) end,
      claim = function(player) claims.add(player, here, far) end,
      spin = function() while true do end end,
      pattern = function() string.find(("a"):rep(60000), ("a*"):rep(30) .. "b") end,
      memory = function() local all, big = {}, ("x"):rep(60000) for i = 1, 1000 do all[i] = big .. i end end,
      string = function() local _ = ("x"):rep(1e12) end,
      nesting = function() local t = {} for _ = 1, 40 do t = { t } end store.set("k", t) end,
      riders = function()
        local below = entity.spawn("post", here)
        for _ = 1, 9 do local above = entity.spawn("post", here) entity.attach(above, below, here) below = above end
      end,
      seats = function()
        local bus = entity.spawn("post", here)
        for _ = 1, 257 do entity.attach(entity.spawn("post", here), bus, here) end
      end,
      key = function() store.set(("k"):rep(257), 1) end,
      fact = function() facts.set("k", ("x"):rep(1024)) end,
      line = function(player) message.tell(player, ("x"):rep(1025)) end,
      event = function() message.emit("e", ("x"):rep(4096)) end,
      later = function() timer.start("later", 1, { ("x"):rep(60000), ("y"):rep(60000) }) end,
      unpack = function() table.unpack({}, 1, 4096) end,
      friends = function(player)
        local all = {}
        for i = 1, 65 do all[i] = player end
        claims.add(player, here, here, all)
      end,
      entities = function() for _ = 1, 5000 do entity.spawn("post", here) end end,
      timers = function() for _ = 1, 5000 do timer.start("later", 999) end end,
    }
    define.action("try", { "what: string" }, function(player, what) tries[what](player) end))";
  ok("worldhold new w --terrain flat --game g");
  serve();
  CPlayer ann(url, {.name = "ann"});
  for (auto [what, cause] : {std::pair("fill", "more than one request"),
                             {"moves", "more than one request"},
                             {"stacks", "room"},
                             {"changes", "more than one request"},
                             {"facts", "4,096"},
                             {"value", "64 KB"},
                             {"datum", "16 KB"},
                             {"ray", "256"},
                             {"search", "256"},
                             {"claim", "512 m"},
                             {"spin", "instructions"},
                             {"pattern", "instructions"},
                             {"memory", "16 MB"},
                             {"string", "64 KB"},
                             {"nesting", "32 tables"},
                             {"riders", "8 deep"},
                             {"seats", "256 riders"},
                             {"key", "256 bytes"},
                             {"fact", "1 KB"},
                             {"line", "1 KB"},
                             {"event", "4 KB"},
                             {"later", "64 KB"},
                             {"unpack", "4,096"},
                             {"friends", "64 friends"},
                             {"entities", "16,384 entities"},
                             {"timers", "16,384 timers"}}) {
    const char* argument = what;
    // These two are reached with the fourth call.
    for (int calls = std::string_view(cause).starts_with("16,384") ? 4 : 1; calls > 0; --calls)
      ann.until([&] { return wh_act(ann.client, "try", &argument, 1) != 0; });
    const std::string told = ann.next(WH_EVENT_REFUSED).text;
    // A fault in the rules is for the log, and not for the player.
    for (int looks = 0; looks < 50 && (told + contents("log")).find(cause) == std::string::npos; ++looks)
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    EXPECT_THAT(told + contents("log"), HasSubstr(cause)) << what;
    ok(": >log");
  }
  const std::string long_text(513, 'x');
  const std::vector<const char*> arguments(17, "a");
  const std::vector<wh_item> items(9, {.amount = 1, .kind = "gem"});
  const wh_item_action offer{.verb = WH_OFFER, .items = items.data(), .item_count = items.size()};
  const char* long_argument = long_text.c_str();
  EXPECT_FALSE(wh_say(ann.client, long_text.substr(0, 257).c_str()));
  EXPECT_EQ(wh_act(ann.client, "try", &long_argument, 1), 0);
  EXPECT_EQ(wh_act(ann.client, "try", arguments.data(), arguments.size()), 0);
  EXPECT_EQ(wh_use_items(ann.client, &offer), 0);

  const auto join = [](const std::string& field, int bytes) {
    return "$(jq -nc --arg text $(head -c " + std::to_string(bytes) +
           " /dev/zero | tr '\\0' x) '{protocol: " + std::to_string(wh_protocol_version()) +
           R"(, name: "bo", secret: "a-secret-of-some-length"} | .)" + field + " = $text') $URL/join";
  };
  const std::string call = "curl -s --fail-with-body --oauth2-bearer $(tail -n 1 w/admin) ", failing = " >&2 || exit 1";
  expect_refusals({
      {"truncate -s 20G body && " + call + "-X POST -T body $URL/admin/stages/patches" + failing, "67108864"},
      {call + "-X POST \"$URL/admin/items/transfer?to=ann&kind=gem&key=$(seq -s x 99)\"" + failing, "128"},
      {call + "$URL/admin/history?limit=1000001" + failing, "1,000,000"},
      {call + "-H \"A: $(seq -s x 9999)\" $URL/healthz" + failing, "too large"},
      {call + "-d $(seq -s x 9999) $URL/join" + failing, "16384"},
      {call + "-d " + join("name", 33) + failing, "32"},
      {call + "-d " + join("secret", 257) + failing, "256"},
      {"worldhold players ban w ann --reason $(seq -s x 99)", "256"},
      {call + "-X POST \"$URL/admin/tokens?scope=read&name=t[0-1000]\" >tokens || tail -c 200 tokens >&2; exit 1",
       "1,000 tokens"},
  });
  ok("worldhold audit w && worldhold info w --json | jq -e '.voxels == 0'");
}

TEST_F(Limits, OfWhatIsUnanswered) {
  const net::Port silent = testing::must(net::bind_port(Address::v4({127, 0, 0, 1}, 0)));
  const std::string shop = "http://" + net::to_string(silent.address);
  ok("mkdir g");
  std::ofstream(temp / "g/main.lua") << "local shop = '" << shop << R"('
    define.reply("heard", function(_, body) message.broadcast(body) end)
    define.action("idle", {}, function() end)
    define.action("call", {}, function() for _ = 1, 180 do http.send(shop, { reply = "heard" }) end end))";
  ok("worldhold new w --terrain flat --game g && echo 'http_origins = [\"" + shop + "\"]' >>w/worldhold.toml");
  ok("echo 'edit_burst = 30' >>w/worldhold.toml");
  serve();
  CPlayer ann(url, {.name = "ann"});
  for (int call = 0; call < 24; ++call) ann.until([&] { return wh_act(ann.client, "call", nullptr, 0) != 0; });
  EXPECT_THAT(ann.next(WH_EVENT_CHAT).text, HasSubstr("too many calls"));

  CPlayer bob(url, {.name = "bob"});
  bob.until([&] { return wh_land_complete(bob.client); });
  int edits = 0, actions = 0;
  while (edits < 300 && wh_edit(bob.client, edits, 5, 0, 1) != 0) ++edits;
  while (actions < 300 && wh_act(bob.client, "idle", nullptr, 0) != 0) ++actions;
  EXPECT_EQ(std::pair(edits, actions), std::pair(256, 64));
}

TEST_F(Limits, OfThoseFromWhomAnEntityIsHidden) {
  ok("mkdir g");
  std::ofstream(temp / "g/main.lua") << R"(
    define.entity("post", {})
    define.action("hide", {}, function(player)
      local post, count = store.get("post") or entity.spawn("post", entity.position(player)), store.get("count") or 0
      for other = count + 1, count + 1024 do entity.hide(post, other) end
      store.set("post", post) store.set("count", count + 1024)
    end))";
  ok("worldhold new w --terrain flat --game g");
  serve();
  CPlayer ann(url, {.name = "ann"});
  for (int call = 0; call < 17; ++call) ann.until([&] { return wh_act(ann.client, "hide", nullptr, 0) != 0; });
  ann.next(WH_EVENT_REFUSED);
  eventually("grep -q 'at most 16,384 players' log");
}

TEST_F(Limits, OfHttpConnections) {
  ok("worldhold new w --terrain flat");
  serve();
  // Each connection begins a request, and stalls. The first is closed for the 1,025th, and the second stays.
  std::ofstream(temp / "script") << R"(
    ulimit -n 2000
    stall() { exec {last}<>/dev/tcp/127.0.0.1/${URL##*:} && printf 'GET /healthz HTTP/1.0\r\n' >&$last; }
    finish() { (printf '\r\n' >&$1) ; head -n 1 <&$1 | grep -c 200; }
    stall; first=$last; sleep 0.2
    stall; second=$last; sleep 0.2
    for _ in $(seq 1023); do stall; done
    finish $last; finish $second; finish $first)";
  EXPECT_EQ(run("bash script").out, "1\n1\n0\n");
}

}  // namespace
}  // namespace worldhold
