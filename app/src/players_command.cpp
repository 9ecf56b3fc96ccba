#include <charconv>

#include "commands.hpp"
#include "json.hpp"
#include "world_link.hpp"

namespace worldhold::app {
namespace {

Result<void> list_players(AdminLink& link, bool as_json) {
  const char* separator = "";
  if (as_json) fmt::print("[");
  for (std::string after;;) {
    auto page = call_for_json(link, {"GET", "/admin/players", {{"after", after}}});
    if (!page) return fail(page.error());
    if (page->empty()) break;
    after = plain(page->back().at("name"));
    for (Json& player : *page) {
      if (as_json) fmt::print("{}{}", std::exchange(separator, ","), player.dump());
      player["online"] = player["online"] == true ? "online" : "offline";
    }
    if (!as_json) print_rows(*page, {"name", "role", "online", "banned_until"});
  }
  if (as_json) fmt::print("]\n");
  return {};
}

/// A subcommand about one player.
struct PlayerCommand {
  PlayerCommand(Command& players, const std::string& verb, const std::string& help)
      : command(players.subcommand(verb, help)) {}

  Command& command;
  const std::string& folder = command.argument("WORLD", "The world's folder");
  const std::string& name = command.argument("PLAYER", "The name of any of the account's avatars");
};

void add_report(Command& players, const std::string& verb, const std::string& help, const char* with_history) {
  const PlayerCommand about(players, verb, help);
  about.command.flag("--json", "It is JSON either way");
  about.command.action([about, with_history] {
    return call_world(about.folder, {"GET", "/admin/player", {{"name", about.name}, {"history", with_history}}})
        .and_then(parse_json)
        .map([](const Json& player) { fmt::print("{}\n", player.dump(2)); });
  });
}

void add_order(Command& players, const std::string& verb, const std::string& help, const char* method,
               const char* path) {
  const PlayerCommand about(players, verb, help);
  about.command.action([about, method, path] {
    return tell_world(about.folder, {method, path, {{"name", about.name}}});
  });
}

void add_ban(Command& players) {
  const PlayerCommand about(players, "ban", "Turn an account away, and end its sessions");
  const auto& duration = about.command.option("--for", "DURATION", "Such as 30m, 2h or 7d; for good without it");
  const auto& reason = about.command.option("--reason", "TEXT", "What the player is told");
  about.command.action([&, about]() -> Result<void> {
    AdminRequest request{"POST", "/admin/player/ban", {{"name", about.name}, {"reason", reason.value_or("")}}};
    if (duration) request.query["for"] = *duration;
    return tell_world(about.folder, request);
  });
}

}  // namespace

void add_players(Command& root) {
  Command& players = root.subcommand("players", "Look after accounts and their avatars");

  Command& list = players.subcommand("list", "Print every avatar, with its role and any ban");
  const auto& folder = list.argument("WORLD", "The world's folder");
  const auto& as_json = list.flag("--json", "Print one JSON list");
  list.action([&] { return with_world(folder, [&](AdminLink& link) { return list_players(link, as_json); }); });

  add_report(players, "show", "Print an account, with its avatars and their items", "false");
  add_report(players, "export", "Print all that is stored about an account, with its whole history of items", "true");

  const PlayerCommand role(players, "role", "Say what an account may do");
  const auto& role_name = role.command.argument("ROLE", "visitor, player or admin");
  role.command.action([&, role] {
    return tell_world(role.folder, {"POST", "/admin/player/role", {{"name", role.name}, {"role", role_name}}});
  });

  add_ban(players);
  add_order(players, "unban", "Lift a ban", "DELETE", "/admin/player/ban");
  add_order(players, "kick", "End an account's sessions", "POST", "/admin/player/kick");

  const PlayerCommand tell(players, "tell", "Send a line of chat to an avatar that is online");
  const auto& text = tell.command.argument("TEXT", "The line");
  tell.command.action([&, tell] {
    return tell_world(tell.folder, {"POST", "/admin/player/tell", {{"name", tell.name}, {"text", text}}});
  });

  const PlayerCommand avatar(players, "add-avatar", "Give an account one more avatar");
  const auto& avatar_name = avatar.command.argument("NAME", "A name that is free");
  avatar.command.action([&, avatar] {
    return tell_world(avatar.folder,
                      {"POST", "/admin/player/avatars", {{"name", avatar.name}, {"avatar", avatar_name}}});
  });

  add_order(players, "erase", "Delete an account and its avatars for good, and burn their items", "DELETE",
            "/admin/player");
}

}  // namespace worldhold::app
