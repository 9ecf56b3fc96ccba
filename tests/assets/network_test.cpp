#include <future>

#include "web_servers.hpp"
#include "worldhold/packs/fetcher.hpp"

namespace worldhold::testing {
namespace {

using namespace std::chrono_literals;

struct OverHttp : ::testing::Test, Site {
  OverHttp() {
    fill("small", 40, 3000);
    put("large", prose(1, 2'000'000));
    published = publish();
  }

  std::unique_ptr<packs::Fetcher> open(assets::FetchOptions options = {}) {
    if (options.source.empty()) options.source = server.url();
    options.backoff = 2ms;
    options.patience = 1min;
    return must(packs::Fetcher::open({std::move(options), cache}));
  }

  static Haul everything(packs::Fetcher& fetcher) {
    const auto haul = std::make_shared<Haul>();
    (void)fetcher.start({.scope = assets::Request::Scope::everything}, haul).wait();
    return *haul;
  }

  /// Each file's first answers are edited.
  void misbehave_at_first(int times, std::function<void(Answer&)> edit) {
    server.misbehave([times, edit = std::move(edit), seen = std::map<std::string, int>()](const assets::Get& get,
                                                                                          Answer& answer) mutable {
      if (seen[get.path.substr(0, get.path.find('?'))]++ < times) edit(answer);
    });
  }

  packs::Published published;
  UnrulyServer server{out};
};

TEST_F(OverHttp, NginxServesManyThreadsAtOnce) {
  const Nginx nginx(out);
  const auto fetcher = open({.source = nginx.url(), .key = published.key});
  std::vector<std::jthread> threads(6);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (const auto& [name, bytes] : files) EXPECT_TRUE(text_of(must(fetcher->load(name))) == bytes) << name;
    });
  }
  threads.clear();
  EXPECT_LE(fetcher->status().bytes_received, published.bytes_written + 300);
}

TEST_F(OverHttp, PassingFaultsAreOvercome) {
  const std::map<std::string, std::function<void(Answer&)>> faults{
      {"dropped", [](Answer& answer) { answer.status = 0; }},
      {"cut", [](Answer& answer) { answer.breaks_at = answer.body.size() / 2; }},
      {"404", [](Answer& answer) { answer = {.status = 404, .body = "no such file"}; }},
      {"429", [](Answer& answer) { answer = {.status = 429}; }},
      {"503", [](Answer& answer) { answer = {.status = 503}; }},
      {"wrong bytes", [](Answer& answer) { answer.body.back() ^= 1; }},
      {"a portal's page", [](Answer& answer) { answer = {.status = 200, .body = "<html>Sign in</html>"}; }}};
  for (const auto& [name, fault] : faults) {
    fs::remove_all(cache);
    misbehave_at_first(2, fault);
    EXPECT_TRUE(same_files(everything(*open()).files, files)) << name;
  }
}

TEST_F(OverHttp, AStallIsBrokenOff) {
  misbehave_at_first(1, [](Answer& answer) { answer.breaks_at = 10, answer.stalls = true; });
  EXPECT_TRUE(same_files(everything(*open({.attempts = 100, .stall = 200ms})).files, files));
}

TEST_F(OverHttp, RetryAfterIsRead) {
  std::vector<Instant> times;
  server.misbehave([&](const assets::Get& get, Answer& answer) {
    if (get.size == 0) return;
    times.push_back(std::chrono::steady_clock::now());
    if (times.size() == 1) answer = {.status = 503, .retry_after_seconds = 1};
  });
  must(open()->load("small/000001"));
  server.misbehave(nullptr);
  EXPECT_GE(times.at(1) - times.at(0), 1s);
}

TEST_F(OverHttp, RedirectsAreFollowedButNotForEver) {
  EXPECT_TRUE(same_files(everything(*open({.source = server.url() + "moved/moved"})).files, files));
  std::string maze = server.url();
  for (int i = 0; i < 20; ++i) maze += "moved/";
  EXPECT_THAT(message_of(open({.source = maze})->load("large")), HasSubstr("redirects"));
}

TEST_F(OverHttp, RangeMayBeIgnored) {
  server.misbehave([&](const assets::Get& get, Answer& answer) { answer = right_answer(out, {get.path}); });
  const auto fetcher = open();
  EXPECT_TRUE(text_of(must(fetcher->load("small/000030"))) == files["small/000030"]);
  EXPECT_TRUE(same_files(everything(*fetcher).files, files));
}

TEST_F(OverHttp, WrongBytesFailThatAssetAlone) {
  damage("small/000007");
  const Haul haul = everything(*open());
  files.erase("small/000007");
  EXPECT_TRUE(same_files(haul.files, files));
  EXPECT_THAT(message_of(*haul.outcome),
              AllOf(HasSubstr("small/000007: http://"), HasSubstr("do not match their hash")));
}

TEST_F(OverHttp, AStaleRootIsGoneAroundAndNeverBelieved) {
  const std::string stale = file_text(out / "root");
  const auto fetcher = open();
  must(fetcher->settle().wait());
  put("large", "now small");
  const assets::Version second = publish().version;
  server.misbehave([&](const assets::Get& get, Answer& answer) {
    if (get.path == "root") answer.body = stale;
  });
  must(fetcher->refresh(second).wait());
  EXPECT_EQ(text_of(must(fetcher->load("large"))), "now small");

  write_file(out / "root", stale);
  const auto later = open();
  EXPECT_THAT(message_of(later->settle().wait()), HasSubstr("stale"));
  EXPECT_EQ(text_of(must(later->load("large"))), "now small");
}

TEST_F(OverHttp, OnlyTheTrustedKeyIsBelieved) {
  EXPECT_THAT(message_of(open({.key = assets::PublicKey{1}})->load("large")), HasSubstr("signed by the key"));
  must(open()->settle().wait());
  fs::remove_all(out);
  fs::remove(temp / "out.key");
  put("large", "from another publisher");
  const assets::PublicKey other = publish().key;
  EXPECT_THAT(message_of(open()->settle().wait()), HasSubstr("which this cache saw first"));
  EXPECT_EQ(text_of(must(open({.key = other})->load("large"))), files["large"]);

  std::string root = file_text(out / "root");
  ++root[38];
  write_file(out / "root", root);
  EXPECT_THAT(message_of(open()->settle().wait()), HasSubstr("does not match its signature"));
}

TEST_F(OverHttp, AHandleShowsItsPlaceholderUntilTheAssetArrives) {
  std::promise<void> gate;
  server.misbehave([opened = gate.get_future().share()](const assets::Get&, Answer&) { opened.wait(); });
  auto fetcher = open({.stall = 1min});
  std::promise<std::string> inside;
  const packs::Handle handle = fetcher->request(
      "large", {.on_done = [&](const packs::Handle&) { inside.set_value(message_of(fetcher->load("small/000001"))); },
                .placeholder = std::make_shared<const Buffer>(Buffer{1, 2, 3})});
  const packs::Handle cancelled = fetcher->request("small/000002");
  cancelled.cancel();
  EXPECT_THAT(message_of(cancelled.wait()), HasSubstr("cancelled"));
  EXPECT_FALSE(handle.outcome());
  EXPECT_EQ(handle.bytes().size(), 3);
  gate.set_value();
  must(handle.wait());
  EXPECT_THAT(inside.get_future().get(), HasSubstr("a callback cannot wait"));
  fetcher.reset();
  EXPECT_TRUE(text_of(handle.bytes()) == files["large"]);
  EXPECT_EQ(handle.progress().bytes_done, 2'000'000);
}

TEST_F(OverHttp, ClosingEndsWhatIsAtWork) {
  server.misbehave([](const assets::Get&, Answer& answer) { answer.breaks_at = 0, answer.stalls = true; });
  int calls = 0;
  const packs::Handle handle = open()->request("large", {.on_done = [&](const packs::Handle&) { ++calls; }});
  EXPECT_THAT(message_of(handle.wait()), HasSubstr("closed"));
  EXPECT_EQ(calls, 1);
  handle.cancel();
}

}  // namespace
}  // namespace worldhold::testing
