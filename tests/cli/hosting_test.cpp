#include <gmock/gmock.h>

#include "c_player.hpp"
#include "served.hpp"
#include "worldhold/protocol/messages.hpp"

namespace worldhold {
namespace {

using ::testing::HasSubstr;

class Hosting : public ServedTest {
 protected:
  std::string status_of(const std::string& arguments) const {
    return ok("curl -s -o /dev/null -w '%{http_code}' " + arguments);
  }
};

TEST_F(Hosting, AGeneratedKeyIsPinnedAndNoSecretIsTakenInTheClear) {
  ok("worldhold new w && echo 'tls = \"on\"' >>w/worldhold.toml");
  serve();
  const std::string secure = url.substr(0, url.find("/#key=")), plain = "http" + secure.substr(5);
  CPlayer(url, {.name = "ann"}).next(WH_EVENT_ITEMS_CHANGED);
  ok("worldhold bots $URL --count 3 --seconds 1 && worldhold fill w 0,0,0:1,1,1 glass");
  EXPECT_THAT(refused("worldhold bots " + secure + " --count 1"), HasSubstr("certificate"));
  EXPECT_THAT(refused("worldhold bots " + secure + "/#key=" + std::string(64, '0') + " --count 1"),
              HasSubstr("pinned"));
  EXPECT_EQ(status_of("-d {} " + plain + "/join") + status_of(plain + "/admin/world") + status_of(plain + "/") +
                status_of(plain + "/readyz"),
            "403403307200");
  EXPECT_EQ(ok("openssl pkey -in w/tls.pem -pubout -outform der | sha256sum | head -c 64"),
            url.substr(url.size() - 64));
  EXPECT_EQ(ok("cd w && stat -c %a tls.pem admin admin.log worldhold.toml *.db | sort -u"), "600\n");
}

TEST_F(Hosting, ARefusalOverTlsReachesAClientThatIsStillSending) {
  ok("worldhold new w --terrain flat && echo 'tls = \"on\"' >>w/worldhold.toml && truncate -s 50M body");
  serve();
  for (int attempt = 0; attempt < 20; ++attempt)
    ASSERT_EQ(status_of("-k -H Expect: -X POST -T body ${URL%/#*}/join"), "413");
}

TEST_F(Hosting, ACertificateIsReloadedAndABrokenOneIsPassedOver) {
  const std::string renew =
      "openssl req -x509 -newkey ed25519 -nodes -subj /CN=a -addext subjectAltName=IP:127.0.0.1 -keyout w/k.pem -out "
      "w/c.pem";
  ok("worldhold new w && printf 'tls_certificate_file = \"c.pem\"\\ntls_key_file = \"k.pem\"\\n' >>w/worldhold.toml");
  EXPECT_THAT(refused("worldhold serve w --listen 127.0.0.1:0"), HasSubstr("c.pem"));
  ok(renew);
  serve();
  ok("curl -sf --cacert w/c.pem $URL/main.js >/dev/null && " + renew);
  eventually("curl -sf --cacert w/c.pem $URL/healthz");
  ok("worldhold info w && mv w/c.pem good && echo nonsense >w/c.pem");
  eventually("grep -q 'old certificate stays: .*c.pem' log && curl -sf --cacert good $URL/healthz");
}

TEST_F(Hosting, OneFlagOpensItWithLimitsForEachAddress) {
  if (run("unshare --net true").status != 0) GTEST_SKIP() << "no right to make a network namespace";
  std::ofstream(temp / "script") << R"sh(set -e
    ip link set lo up && ip link add near type veth peer name far && ip address add 10.0.0.1/24 dev near && ip link set near up
    worldhold serve w --public --log-json >out 2>log & trap 'kill $!' EXIT
    until grep -q invite out; do sleep 0.1; done
    worldhold bots "$(sed -n 's/^invite //p' out)" --count 3 --seconds 1 >&2
    codes() { curl -sk --noproxy '*' -w '\n%{http_code}\n' "$@" | grep -x '[0-9]\{3\}' | sort -u | xargs; }
    codes https://127.0.0.1:7770/metrics
    codes -d {} 'https://10.0.0.1:7770/join?[1-100]'
    codes 'https://10.0.0.1:7770/healthz?[1-3000]'
    codes -H "Authorization: Bearer $(tail -n 1 w/admin)" 'https://10.0.0.1:7770/admin/players?after=a[1-300]'
    jq -r .message log >&2)sh";
  EXPECT_EQ(ok("no_proxy=* unshare --net bash script"), "401\n400 429\n200 429\n200\n");
}

TEST_F(Hosting, WhatComesThroughAProxyIsNotLocal) {
  serve();
  const std::string join = R"( -d '{"protocol":)" + std::to_string(protocol::version) +
                           R"(,"name":"ann","secret":"a secret of some length"}' $URL/join)";
  EXPECT_EQ(status_of(join) + status_of("$URL/metrics"), "200200");
  for (const std::string header : {"-H 'X-Forwarded-For: 192.0.2.1'", "-H 'Host: town.example'"})
    EXPECT_EQ(status_of(header + join) + status_of(header + " $URL/metrics"), "403401") << header;
  EXPECT_EQ(ok("stat -c %a w"), "700\n");

  stop(SIGTERM);
  ok(R"(printf 'guests = "anywhere"\npublic_url = "https://town.example"\n' >>w/worldhold.toml)");
  serve();
  EXPECT_EQ(status_of("-H 'Origin: https://town.example'" + join) + status_of("$URL/metrics"), "200401");
}

TEST_F(Hosting, AShopsTokenGrantsOnceDoesNothingElseAndIsLogged) {
  ok("worldhold new w && worldhold tokens add w shop items >token");
  serve();
  CPlayer(url, {.name = "ann"}).next(WH_EVENT_ITEMS_CHANGED);
  const std::string shop = "-H \"Authorization: Bearer $(cat token)\" ";
  const std::string grant =
      shop + "-X POST -H 'Idempotency-Key: order 7' \"$URL/admin/items/transfer?to=ann&kind=%3Dgem&amount=3\"";
  EXPECT_EQ(ok("curl -s " + grant + "; curl -s " + grant), R"({"repeated":false}{"repeated":true})");
  EXPECT_THAT(ok("curl -s " + shop + "$URL/admin/items?holder=ann"), HasSubstr(R"({"kind":"=gem","amount":3})"));
  EXPECT_EQ(status_of(shop + "-X POST $URL/admin/player/kick?name=ann") + status_of(shop + "$URL/admin/charts"),
            "403403");
  EXPECT_EQ(status_of("-H \"Authorization: Bearer $(tail -n 1 w/admin)\" $URL/admin/charts?typo=1"), "400");
  ok("jq -se 'any(.by | startswith(\"token shop at 127.0.0.1\"))' w/admin.log && ! grep -rf token w log && worldhold "
     "tokens remove w shop");
  EXPECT_EQ(status_of(grant), "401");

  ok("worldhold fill w 0,200,0:0,200,0 '#123456' && worldhold items give w 0,200,0 =gem 1");
  EXPECT_THAT(ok("worldhold history w --csv --since 1h"), HasSubstr(",\"admin\",\"put\",,,,\"'=gem\",-1,0,200,0\r\n"));
}

TEST_F(Hosting, MovementGoesOnWhileEverySyncTakesTwoSeconds) {
  ok("worldhold new w --terrain flat");
  setenv("LD_PRELOAD", (std::filesystem::canonical("/proc/self/exe").parent_path() / "libslow_sync.so").c_str(), 1);
  setenv("ASAN_OPTIONS", "verify_asan_link_order=0", 1);
  serve();
  unsetenv("LD_PRELOAD");
  ok("worldhold bots $URL --scenario build --count 10 --seconds 6 --json >report 2>bots & until grep -qs running bots; "
     "do sleep 0.05; done; touch slow; wait $!");
  // One stalled sync would take a third of the ticks.
  ok("cat report; jq -e '.ticks_per_second > 16 and .edits_saved > 0' report");
}

}  // namespace
}  // namespace worldhold
