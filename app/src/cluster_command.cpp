#include "commands.hpp"
#include "dev_cluster.hpp"
#include "json.hpp"
#include "world_link.hpp"
#include "worldhold/world/upkeep.hpp"

namespace worldhold::app {

namespace {

void add_cluster_moves(Command& cluster) {
  Command& enter = cluster.subcommand("enter", "Move a world into PostgreSQL, where any number of servers share it");
  const auto& entering = enter.argument("WORLD", "The folder of a world whose server is stopped");
  const auto& nats = enter.argument("NATS", "As nats://USER:PASSWORD@HOST:PORT, or tls://; several with commas");
  const auto& database =
      enter.option("--database", "URL", "An empty database, unless the world is on PostgreSQL already");
  enter.action([&] {
    return with_stopped_world(entering, [&] { return enter_cluster(entering, database.value_or(""), nats); }).map([] {
      fmt::print(stderr,
                 "The world is in a cluster now. Each further server needs a copy of worldhold.toml, game/, "
                 "assets/ and terrain/.\n");
    });
  });

  Command& leave = cluster.subcommand("leave", "Bring a cluster's world back into one folder, for a single server");
  const auto& leaving = leave.argument("WORLD", "Any server's folder; all of them are stopped");
  leave.action([&] {
    return with_stopped_world(leaving, [&] { return World::leave_cluster(leaving, {}); }).map([] {
      fmt::print(
          stderr,
          "The world is all in its folder now, and needs neither PostgreSQL nor NATS. The database may be dropped.\n");
    });
  });
}

}  // namespace

void add_cluster(Command& root) {
  Command& cluster = root.subcommand("cluster", "Run one world on many servers");

  Command& dev = cluster.subcommand("dev", "Start PostgreSQL, NATS and some servers on this machine, to try it out");
  const auto& nodes = dev.integer("--nodes", 3, 1, 16, "How many servers");
  const auto& port = dev.integer("--port", 7770, 0, 65'500, "The first server's; 0 picks free ones");
  const auto& folder = dev.option("--folder", "DIR", "Where all is kept, from run to run; by default under /var/tmp");
  const auto& game = dev.option("--game", "NAME", "For a new world, as in `new`");
  dev.action([&] { return run_dev_cluster({folder, game, nodes, port}); });

  add_cluster_moves(cluster);

  Command& status = cluster.subcommand("status", "Print each server, with its players and regions");
  const auto& shown = status.argument("WORLD", "Any server's folder");
  const auto& as_json = status.flag("--json", "Print one JSON object, which lists the regions");
  status.action([&] {
    return call_world(shown, {"GET", "/admin/cluster"}).and_then(parse_json).map([&](Json report) {
      if (as_json) return fmt::print("{}\n", report.dump());
      for (Json& server : report["servers"]) server["regions"] = server["regions"].size();
      fmt::print("id\turl\trole\tstate\tplayers\tregions\n");
      print_rows(report["servers"], {"id", "url", "role", "state", "players", "regions"});
    });
  });

  Command& drain = cluster.subcommand("drain", "Move a server's regions to the others, and send it no more players");
  const auto& asked = drain.argument("WORLD", "Any server's folder");
  const auto& server = drain.argument("SERVER", "Its id, from `cluster status`");
  drain.action([&] { return tell_world(asked, {"POST", "/admin/cluster/drain", {{"server", server}}}); });
}

}  // namespace worldhold::app
