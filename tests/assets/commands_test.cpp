#include <fmt/core.h>
#include <sys/wait.h>

#include <csignal>
#include <set>

#include "publish/pack_set.hpp"
#include "publish/signing_key.hpp"
#include "web_servers.hpp"

namespace worldhold::testing {
namespace {

struct Ran {
  int status = 0;
  std::string out;
  std::string errors;
};

struct AssetCommands : ::testing::Test, Site {
  /// Runs in the site's temporary folder.
  pid_t spawn(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {project_binary(), "assets"});
    std::vector<char*> pointers(arguments.size() + 1);
    std::transform(arguments.begin(), arguments.end(), pointers.begin(), [](std::string& text) { return text.data(); });
    const pid_t child = fork();
    if (child != 0) return child;
    const bool ready = chdir(temp.path().c_str()) == 0 && freopen("stdout", "w", stdout) != nullptr &&
                       freopen("stderr", "w", stderr) != nullptr;
    if (ready) execv(pointers.front(), pointers.data());
    _exit(127);
  }

  Ran run(std::vector<std::string> arguments) const {
    int status = 0;
    waitpid(spawn(std::move(arguments)), &status, 0);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, file_text(temp / "stdout"), file_text(temp / "stderr")};
  }

  std::string succeed(std::vector<std::string> arguments) const {
    const Ran ran = run(std::move(arguments));
    EXPECT_EQ(ran.status, 0) << ran.errors;
    return ran.out;
  }

  std::string refusal(std::vector<std::string> arguments) const {
    const Ran ran = run(std::move(arguments));
    EXPECT_EQ(ran.status, 1);
    return ran.errors;
  }

  static std::string project_binary() { return fs::canonical("/proc/self/exe").parent_path() / "worldhold"; }

  const fs::path copy = temp / "copy";
};

TEST_F(AssetCommands, ATreeRoundTripsThroughNginxAndThenLoadsWithoutIt) {
  for (const char* name : {"with space/a b.txt", "地图/木.png", "Ελληνικά/файл 🌲", ".hidden", "100%25?#.x", "-dash"}) {
    put(name, prose(files.size(), 500));
  }
  put("empty", "");
  put("large", noise(1, 3'000'000));
  const std::string published = succeed({"publish", "assets", "out"});
  const std::string key = published.substr(published.find("public key ") + 11, 64);
  std::string url;
  {
    const Nginx nginx(out);
    url = nginx.url();
    succeed({"fetch", url, "--cache", "cache", "--key", key, "--to", "one", "地图/木.png", "with space/"});
    EXPECT_EQ(files_in(temp / "one").size(), 2);
    succeed({"fetch", url + "/", "--cache", "cache", "--to", "copy"});
    EXPECT_TRUE(same_files(files_in(copy), files));

    const auto untouched = fs::last_write_time(copy / "-dash");
    put("large", files["large"].replace(2'000'000, 4, "edit"));
    succeed({"publish", "assets", "out"});
    succeed({"fetch", url, "--cache", "cache", "--to", "copy"});
    EXPECT_TRUE(same_files(files_in(copy), files));
    EXPECT_EQ(fs::last_write_time(copy / "-dash"), untouched);
    EXPECT_THAT(succeed({"fetch", url, "--cache", "cache", "--json"}), HasSubstr(R"("requests":1})"));
    EXPECT_THAT(succeed({"ls", url}), HasSubstr("0\tempty\n3000000\tlarge\n"));
    EXPECT_THAT(refusal({"fetch", url, "--cache", "cache", "nope"}), HasSubstr("nope: there is no such asset"));
    EXPECT_THAT(refusal({"fetch", url, "--cache", "small", "--cache-mb", "1"}), HasSubstr("do not all fit"));
  }
  const Ran offline = run({"fetch", url, "--cache", "cache", "--to", "offline"});
  EXPECT_EQ(offline.status, 0);
  EXPECT_THAT(offline.errors, HasSubstr("from the cache"));
  EXPECT_TRUE(same_files(files_in(temp / "offline"), files));
}

TEST_F(AssetCommands, VerifyNamesWhatIsDamagedAndFetchWritesNoPartOfIt) {
  put("sound", noise(1, 1000));
  put("large", noise(2, 1'000'000));
  publish();
  EXPECT_THAT(succeed({"verify", "out"}), HasSubstr("all sound"));
  damage("large");
  EXPECT_THAT(refusal({"verify", "out"}), AllOf(HasSubstr("failed: large: "), HasSubstr("hash")));
  refusal({"fetch", "out", "--cache", "cache", "--to", "copy"});
  EXPECT_TRUE(same_files(files_in(copy), {{"sound", files["sound"]}}));
}

TEST_F(AssetCommands, AKilledFetchResumes) {
  put("large", noise(1, 6'000'000));
  publish();
  UnrulyServer server(out);
  server.misbehave([](const assets::Get& get, Answer& answer) {
    answer.breaks_at = 4'000'000 - std::min<std::uint64_t>(get.offset, 4'000'000);
    answer.stalls = true;
  });
  const std::vector<std::string> fetch{"fetch", server.url(), "--cache", "cache", "--to", "copy"};
  const auto observer = must(packs::DiskCache::open(cache, packs::DiskCache::unlimited));
  const pid_t child = spawn(fetch);
  const auto flushed = [&] {
    return packs::DiskCache::unlimited - must(packs::DiskCache::open(cache, packs::DiskCache::unlimited))->room();
  };
  const std::uint64_t at_start = packs::DiskCache::unlimited - observer->room();
  for (int i = 0; i < 1200 && flushed() < at_start + 3'000'000; ++i) usleep(50'000);
  kill(child, SIGKILL);
  waitpid(child, nullptr, 0);
  EXPECT_FALSE(fs::exists(copy / "large"));

  server.misbehave(nullptr);
  const std::uint64_t before = server.body_bytes_sent();
  succeed(fetch);
  EXPECT_TRUE(same_files(files_in(copy), files));
  EXPECT_LT(server.body_bytes_sent() - before, 3'100'000);
}

TEST_F(AssetCommands, AManifestCannotWriteOutsideTheFolder) {
  fs::create_directories(out / "packs");
  packs::PackSet set(out);
  packs::BlobPacker packer(set, packs::PackSet::Stream::manifest, 1);
  const auto store = [&](Bytes bytes) {
    assets::Blob blob;
    must(packer.add(bytes, blob).and_then([&] { return packer.flush(); }));
    return blob;
  };
  assets::PageWriter page;
  const std::set<std::string> names{"../escaped", temp / "absolute", "a/../../escaped", "fine",
                                    "link",       "linked/escaped"};
  for (const std::string& name : names) page.add({name, assets::Entry::Kind::whole, 1, store(bytes_of("x"))});
  const assets::Root root{.version = 1, .top_page = store(page.bytes())};
  write_file(out / "root", text_of(must(packs::SigningKey::create(temp / "key")).sign(root)));

  write_file(temp / "victim", "v");
  fs::create_directory(copy);
  fs::create_symlink(temp / "victim", copy / "link");
  fs::create_symlink(temp.path(), copy / "linked");
  EXPECT_THAT(
      refusal({"fetch", "out", "--cache", "cache", "--to", "copy"}),
      AllOf(HasSubstr("../escaped: the name is not a plain path"), HasSubstr("is a link"), HasSubstr("4 failed")));
  EXPECT_TRUE(same_files(files_in(copy), {{"fine", "x"}, {"link", "x"}}));
  EXPECT_EQ(file_text(temp / "victim"), "v");
  EXPECT_FALSE(fs::exists(temp / "escaped") || fs::exists(temp / "absolute"));
}

TEST_F(AssetCommands, MistakesAreNamed) {
  EXPECT_THAT(refusal({"publish", "missing", "out"}), HasSubstr("missing: No such file"));
  EXPECT_THAT(refusal({"prune", "."}), HasSubstr("root: No such file"));
  EXPECT_THAT(refusal({"fetch", "example/assets", "--cache", "cache"}), HasSubstr("neither an http or https URL"));
  EXPECT_THAT(refusal({"fetch", ".", "--cache", "cache", "--key", "out.key"}), HasSubstr("64 hexadecimal digits"));
  EXPECT_THAT(refusal({"fetch", "."}), HasSubstr("--cache DIR is required"));
}

}  // namespace
}  // namespace worldhold::testing
