#include <fcntl.h>

#include "json.hpp"
#include "routes.hpp"
#include "spelling.hpp"
#include "tokens.hpp"
#include "worldhold/world/times.hpp"

namespace worldhold::world {

Reply get_tokens(const Services& world, const AdminRequest&) {
  return read_tokens(world.folder).map([](const std::vector<KeptToken>& tokens) {
    Json list = Json::array();
    for (const KeptToken& token : tokens)
      list.push_back({{"name", token.name}, {"scope", scope_names[value_of(token.scope)]}});
    return json_reply(list);
  });
}

Reply post_token(const Services& world, const AdminRequest& request) {
  const auto scope = named<TokenScope>(scope_names, optional_parameter(request, "scope"));
  if (!scope) return fail(Errc::invalid_argument, "a scope is read, items or all");
  return add_token(world.folder, optional_parameter(request, "name"), *scope).map([](const std::string& token) {
    return json_reply({{"token", token}});
  });
}

Reply delete_token(const Services& world, const AdminRequest& request) {
  return remove_token(world.folder, optional_parameter(request, "name")).map(empty_reply);
}

void log_action(const Services& world, const AdminRequest& request, std::string_view result) {
  constexpr std::uintmax_t log_bytes_max = 16 << 20;
  // The body stays out, since it may hold a password.
  Json action{{"by", request.caller.name},
              {"action", request.method + " " + request.path},
              {"with", request.query},
              {"result", result}};
  if (world.environment.options().opener == Opener::server) world.environment.log("admin " + json_reply(action).body);
  Json entry{{"time", format_instant(world.environment.time_ms())}};
  entry.update(action);
  const std::filesystem::path path = world.folder.admin_log();
  std::error_code error;
  if (std::filesystem::file_size(path, error) > log_bytes_max && !error)
    std::filesystem::rename(path, Folder::retired(path), error);
  // On a full disk the operator must still be able to act.
  static_cast<void>(File::open(path, O_WRONLY | O_CREAT | O_APPEND, 0600).and_then([&](File file) {
    return file.write(bytes_of(json_reply(entry).body + "\n"));
  }));
}

}  // namespace worldhold::world
