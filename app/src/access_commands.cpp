#include <fmt/format.h>

#include "commands.hpp"
#include "json.hpp"
#include "world_link.hpp"
#include "worldhold/net/http.hpp"

namespace worldhold::app {

void add_console(Command& root) {
  Command& command =
      root.subcommand("console", "Print a link to a running world's web console, good until the server stops");
  const auto& folder = command.argument("WORLD", "The world's folder");
  command.action([&] {
    return AdminAccess::find(folder).and_then([&](const std::optional<AdminAddress>& server) -> Result<void> {
      if (!server)
        return fail(Errc::not_found,
                    fmt::format("no server is running in '{0}'; `worldhold serve {0}` starts one", folder));
      // A fragment never leaves the browser.
      const std::string page = net::url_with_path(server->url, "/console");
      fmt::print("{}{}token={}\n", page, page.find('#') == std::string::npos ? '#' : '&', server->token);
      return {};
    });
  });
}

void add_tokens(Command& root) {
  Command& tokens = root.subcommand("tokens", "Look after lasting tokens for the admin API");

  Command& add = tokens.subcommand("add", "Make a token, and print it this once");
  const auto& add_folder = add.argument("WORLD", "The world's folder");
  const auto& add_name = add.argument("NAME", "What the log calls it");
  const auto& scope = add.argument("SCOPE", "read, items or all");
  add.action([&] {
    return call_world(add_folder, {"POST", "/admin/tokens", {{"name", add_name}, {"scope", scope}}})
        .and_then(parse_json)
        .map([](const Json& made) { fmt::print("{}\n", plain(made.at("token"))); });
  });

  Command& list = tokens.subcommand("list", "Print their names and scopes");
  const auto& list_folder = list.argument("WORLD", "The world's folder");
  list.action([&] {
    return call_world(list_folder, {"GET", "/admin/tokens"}).and_then(parse_json).map([](const Json& all) {
      print_rows(all, {"name", "scope"});
    });
  });

  Command& remove = tokens.subcommand("remove", "End a token at once");
  const auto& remove_folder = remove.argument("WORLD", "The world's folder");
  const auto& remove_name = remove.argument("NAME", "Its name");
  remove.action([&] { return tell_world(remove_folder, {"DELETE", "/admin/tokens", {{"name", remove_name}}}); });
}

}  // namespace worldhold::app
