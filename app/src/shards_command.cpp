#include "commands.hpp"
#include "json.hpp"
#include "world_link.hpp"
#include "worldhold/world/upkeep.hpp"
#include "worldhold/world/world.hpp"

namespace worldhold::app {
namespace {

/// As in "0-127,200".
std::string as_ranges(const std::vector<int>& numbers) {
  std::string text;
  for (std::size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
    while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
    text += (first == 0 ? "" : ",") + std::to_string(numbers[first]);
    if (last != first) text += "-" + std::to_string(numbers[last]);
  }
  return text;
}

}  // namespace

void add_database(Command& root) {
  Command& command =
      root.subcommand("database", "Move a world's journal, players and history from SQLite to PostgreSQL");
  const auto& folder = command.argument("WORLD", "The folder of a world whose server is stopped");
  const auto& url = command.argument("URL", "An empty database, as postgresql://USER@HOST:PORT/DATABASE");
  command.action([&] {
    return with_stopped_world(folder, [&] { return move_to_postgres(folder, url); }).map([] {
      fmt::print(stderr,
                 "The world is on PostgreSQL now; journal.db.old, players.db.old and history.db.old may be deleted\n");
    });
  });
}

void add_shards(Command& root) {
  Command& shards = root.subcommand("shards", "Spread the players over PostgreSQL servers, while they play");

  Command& list = shards.subcommand("list", "Print each server, and the shards that it holds");
  const auto& listed = list.argument("WORLD", "The world's folder");
  const auto& as_json = list.flag("--json", "Print one JSON list");
  list.action([&] {
    return call_world(listed, {"GET", "/admin/shards"}).and_then(parse_json).map([&](Json servers) {
      if (as_json) return fmt::print("{}\n", servers.dump());
      for (Json& server : servers) server["shards"] = as_ranges(server["shards"]);
      print_rows(servers, {"server", "database", "shards"});
    });
  });

  Command& add = shards.subcommand("add", "Add a server, which holds no shard at first");
  const auto& added_to = add.argument("WORLD", "The world's folder");
  const auto& name = add.argument("SERVER", "A name of your choice");
  const auto& url = add.argument("URL", "An empty PostgreSQL database");
  add.action([&] { return tell_world(added_to, {"POST", "/admin/shards/servers", {{"server", name}}, url}); });

  Command& move = shards.subcommand("move", "Move one shard");
  const auto& moved_in = move.argument("WORLD", "The world's folder");
  const auto& shard = move.argument("SHARD", "From 0 to 255");
  const auto& server = move.argument("SERVER", "Where it goes; the first server is 'home'");
  move.action([&] {
    return tell_world(moved_in, {"POST", "/admin/shards/move", {{"shard", shard}, {"server", server}}});
  });

  Command& rebalance = shards.subcommand("rebalance", "Give every server an equal share");
  const auto& balanced = rebalance.argument("WORLD", "The world's folder");
  rebalance.action([&] {
    return call_world(balanced, {"POST", "/admin/shards/rebalance"}).and_then(parse_json).map([](const Json& reply) {
      fmt::print(stderr, "Moved {} shards\n", plain(reply.at("moved")));
    });
  });
}

}  // namespace worldhold::app
