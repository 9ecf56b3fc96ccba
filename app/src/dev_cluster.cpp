#include "dev_cluster.hpp"
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>
#include <deque>
#include "child.hpp"
#include "games.hpp"
#include "stop_signals.hpp"
#include "world_link.hpp"
#include "worldhold/dial/join.hpp"
#include "worldhold/files/files.hpp"
#include "worldhold/net/http.hpp"
#include "worldhold/world/upkeep.hpp"

namespace worldhold::app {

namespace {

namespace fs = std::filesystem;

constexpr std::string_view postgres_programs = "/usr/lib/postgresql/15/bin/";

/// Others may pass through it, since PostgreSQL does not run as root.
Result<void> make_own_folder(const fs::path& folder) {
  struct stat status {};
  ::mkdir(folder.c_str(), 0711);
  if (::lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == ::geteuid()) return {};
  return fail(Errc::io,
              fmt::format("cannot make {}, or it is someone else's: name another with --folder", folder.string()));
}

/// It listens only on a socket in its own folder.
Result<Child> start_postgres(const fs::path& folder) {
  const std::string home = folder / "postgres", data = home + "/data";
  if (::mkdir(home.c_str(), 0700) == 0 && ::geteuid() == 0 && ::chown(home.c_str(), nobody, nobody) != 0)
    return fail(Errc::io, "cannot give " + home + " away");
  const auto start = [&](const char* program, std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), std::string(postgres_programs) + program);
    return Child::start({std::move(arguments), folder / "postgres.log", true, SIGINT});
  };
  if (!fs::exists(data)) {
    const auto made = start("initdb", {"--auth=trust", "--username=worldhold", "--encoding=UTF8", "--locale=C", data})
                          .and_then([](Child initdb) { return initdb.finish(); });
    if (!made) return fail(made.error());
  }
  auto server = start("postgres", {"-D", data, "-k", home, "-c", "listen_addresses=", "-c", "max_connections=400"});
  const auto ready = server ? server->await("ready to accept connections") : fail(server.error());
  return ready ? std::move(server) : fail(ready.error());
}

Result<void> make_first_world(const fs::path& world, const DevCluster& options) {
  const Result<rules::Files> files = options.game ? find_game(*options.game) : rules::Files();
  if (!files) return fail(files.error());
  const TerrainSettings land{.seed = random_seed(), .shape = varied_land};
  return World::create(world, options.game ? settings_for_game(land) : Settings{land}).and_then([&] {
    return options.game ? write_game(*files, world::Folder{world}.game()) : Result<void>();
  });
}

/// The first server's folder is the model for the others'.
Result<void> prepare_folders(const fs::path& folder, const DevCluster& options, const std::string& nats) {
  const fs::path first = folder / "server1";
  const std::string database =
      "postgresql:///postgres?user=worldhold&host=" + net::url_encode((folder / "postgres").string());
  const auto settings = (World::exists(first) ? Result<void>() : make_first_world(first, options)).and_then([&] {
    return settings_in(first);
  });
  if (auto entered = settings.and_then([&](const Settings& read) {
        return read.nats.empty() ? enter_cluster(first, database, nats) : Result<void>();
      });
      !entered)
    return entered;
  const auto written_first = read_file(world::Folder{first}.settings(), SIZE_MAX);
  if (!written_first) return fail(written_first.error());
  const std::string text = with_setting(std::string(text_of(*written_first)), "nats", nats);
  for (int number = 1; number <= options.nodes; ++number) {
    const fs::path own = folder / fmt::format("server{}", number);
    fs::create_directories(own);
    if (auto written = replace_file(world::Folder{own}.settings(), bytes_of(text), 0600); !written) return written;
    for (const fs::path& shared : {world::Folder{first}.game(), world::Folder{first}.assets()}) {
      if (fs::exists(shared) && !fs::exists(own / shared.filename()))
        fs::create_directory_symlink(shared, own / shared.filename());
    }
  }
  return {};
}

}  // namespace

Result<void> run_dev_cluster(const DevCluster& options) try {
  const StopSignals signals;
  const fs::path folder = fs::absolute(options.folder.value_or(fmt::format("/var/tmp/worldhold-dev-{}", ::geteuid())));
  const auto postgres = make_own_folder(folder).and_then([&] { return start_postgres(folder); });
  if (!postgres) return fail(postgres.error());
  // Loopback is open to every user of the machine.
  const std::string token = dial::random_secret();
  const std::string nats_settings = fmt::format("listen: \"127.0.0.1:-1\"\nauthorization {{ token: \"{}\" }}\n", token);
  if (auto written = replace_file(folder / "nats.conf", bytes_of(nats_settings), 0600); !written) return written;
  auto nats = Child::start({{"/usr/sbin/nats-server", "--config", folder / "nats.conf"}, folder / "nats.log"});
  const auto address = nats ? nats->await("Listening for client connections on ") : fail(nats.error());
  if (auto ready = address.and_then([&](const std::string& at) {
        return prepare_folders(folder, options, fmt::format("nats://{}@{}", token, at));
      });
      !ready)
    return ready;

  std::deque<Child> servers;
  for (int number = 1; number <= options.nodes; ++number) {
    const std::string world = folder / fmt::format("server{}", number);
    const std::int64_t port = options.first_port == 0 ? 0 : options.first_port + number - 1;
    auto server = Child::start(
        {{fs::read_symlink("/proc/self/exe"), "serve", world, "--listen", fmt::format("127.0.0.1:{}", port)},
         world + ".log"});
    const auto url = server ? server->await("listening ") : fail(server.error());
    if (!url) return fail(url.error());
    fmt::print(stderr, "Process {} serves {}\n", server->pid(), world);
    fmt::print("listening {}\n", *url);
    std::fflush(stdout);
    servers.push_back(std::move(*server));
  }
  fmt::print(stderr, "Try `worldhold cluster status {}`, or kill a server. The logs are beside the folders.\n",
             (folder / "server1").string());
  while (!signals.wait(std::chrono::hours(1))) {
  }
  return {};
} catch (const fs::filesystem_error& error) {
  return fail(Errc::io, error.what());
}

}  // namespace worldhold::app
