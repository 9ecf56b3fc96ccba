#include "routes.hpp"

#include <fmt/core.h>

#include "admin_log.hpp"
#include "spelling.hpp"
#include "tokens.hpp"

namespace worldhold {
namespace world {
namespace {

Reply needs_a_server(const Services&, const AdminRequest&) {
  return fail(Errc::not_found, "only a running server answers this");
}

/// What the admin log keeps of a call.
enum class Trace : std::uint8_t { nothing, all, no_parameters_once_done };

struct Route {
  std::string_view method, path;
  Reply (*handle)(const Services&, const AdminRequest&);
  /// The parameters that it takes. A mistyped one must not pass for one that was left out.
  std::string_view parameters;
  TokenScope scope = method == "GET" ? TokenScope::read : TokenScope::all;
  std::optional<TokenScope> other_scope;
  Trace trace = changes_nothing() ? Trace::nothing : Trace::all;

  constexpr bool changes_nothing() const { return method == "GET" || scope == TokenScope::read; }
};

constexpr Route routes[] = {
    {"GET", "/admin/world", get_world},
    {"GET", "/admin/check", get_check},
    {"POST", "/admin/compact", post_compact},
    {"POST", "/admin/backup", post_backup, "folder"},
    {"GET", "/admin/terrain", get_terrain},
    {"GET", "/admin/materials", get_materials, "from"},
    {"GET", "/admin/chunks", get_chunks, "box"},
    {"POST", "/admin/chunks/read", post_chunks_read, "", TokenScope::read},
    {"POST", "/admin/fill", post_fill, "box material"},
    {"POST", "/admin/stages", post_stage},
    {"DELETE", "/admin/stages", delete_stage, "stage"},
    {"POST", "/admin/stages/patches", post_patches, "stage", TokenScope::all, std::nullopt, Trace::nothing},
    {"POST", "/admin/stages/publish", post_publish, "stage"},
    {"GET", "/admin/history", get_history, "player box since until action rollback limit"},
    {"GET", "/admin/history/heat", get_heat, "player box since until action rollback metres"},
    {"GET", "/admin/rollbacks", get_rollbacks},
    {"POST", "/admin/rollbacks", post_rollback, "player box since until action rollback apply"},
    {"GET", "/admin/online", get_online},
    {"GET", "/admin/map", needs_a_server, "x z metres"},
    {"GET", "/admin/charts", needs_a_server},
    {"GET", "/admin/players", get_players, "after"},
    {"GET", "/admin/player", get_player, "name history"},
    {"DELETE", "/admin/player", delete_player, "name", TokenScope::all, std::nullopt, Trace::no_parameters_once_done},
    {"POST", "/admin/player/role", post_role, "name role"},
    {"POST", "/admin/player/ban", post_ban, "name seconds for reason"},
    {"DELETE", "/admin/player/ban", delete_ban, "name"},
    {"POST", "/admin/player/kick", post_kick, "name"},
    {"POST", "/admin/player/tell", post_tell, "name text"},
    {"POST", "/admin/player/avatars", post_avatar, "name avatar"},
    {"GET", "/admin/items", get_items, "holder history", TokenScope::read, TokenScope::items},
    {"POST", "/admin/items/transfer", post_transfer, "from to kind amount id data key", TokenScope::items},
    {"GET", "/admin/audit", get_audit},
    {"GET", "/admin/rules/costs", get_rule_costs},
    {"GET", "/admin/cluster", get_cluster},
    {"POST", "/admin/cluster/drain", post_drain, "server"},
    {"GET", "/admin/shards", get_shards},
    {"POST", "/admin/shards/servers", post_shard_server, "server"},
    {"POST", "/admin/shards/move", post_shard_move, "shard server"},
    {"POST", "/admin/shards/rebalance", post_rebalance},
    {"GET", "/admin/tokens", get_tokens, "", TokenScope::all},
    {"POST", "/admin/tokens", post_token, "name scope"},
    {"DELETE", "/admin/tokens", delete_token, "name"},
};

Result<void> check_request(const Route& route, const AdminRequest& request) {
  const TokenScope scope = request.caller.scope;
  if (scope != TokenScope::all && scope != route.scope && scope != route.other_scope)
    return fail(Errc::denied,
                fmt::format("this takes a token with the scope '{}'", scope_names[value_of(route.scope)]));
  std::vector<std::string_view> known;
  for (std::string_view rest = route.parameters; !rest.empty();
       rest.remove_prefix(std::min(rest.size(), known.back().size() + 1)))
    known.push_back(rest.substr(0, rest.find(' ')));
  for (const auto& [name, value] : request.query) {
    if (std::find(known.begin(), known.end(), name) != known.end()) continue;
    return fail(Errc::invalid_argument,
                fmt::format("there is no parameter '{:.40}' here{}", name,
                            known.empty() ? "" : fmt::format("; the nearest is '{}'", nearest_name(name, known))));
  }
  return {};
}

Result<const Route*> route_for(const AdminRequest& request) {
  if (request.body.size() > admin_body_bytes_max) return fail(Errc::too_large, "a request takes 64 MB at most");
  for (const Route& route : routes) {
    if (route.method == request.method && route.path == request.path) return &route;
  }
  return fail(Errc::not_found, fmt::format("the admin API has no {:.10} {:.100}", request.method, request.path));
}

}  // namespace

AdminResponse route(const Services& world, const AdminRequest& request) {
  Reply reply = route_for(request).and_then([&](const Route* route) {
    Reply handled = check_request(*route, request).and_then([&] { return route->handle(world, request); });
    if (handled && route->trace == Trace::no_parameters_once_done) {
      log_action(world, {request.method, request.path, {}, {}, request.caller}, "done");
    } else if (route->trace != Trace::nothing) {
      log_action(world, request, handled ? "done" : handled.error().message);
    }
    return handled;
  });
  return reply ? std::move(*reply) : error_response(reply.error());
}

}  // namespace world

bool is_safe_to_repeat(const AdminRequest& request) {
  const auto route = world::route_for(request);
  return route && (*route)->changes_nothing();
}

Result<void> check_admin_request(const AdminRequest& request) {
  return world::route_for(request).and_then([&](const world::Route* route) { return check_request(*route, request); });
}

}  // namespace worldhold
