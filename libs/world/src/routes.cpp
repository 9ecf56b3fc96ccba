#include "routes.hpp"

#include <fmt/core.h>

#include <charconv>

#include "json.hpp"
#include "spelling.hpp"
#include "tokens.hpp"
#include "worldhold/base/fields.hpp"
#include "worldhold/world/times.hpp"

namespace worldhold {
namespace world {
namespace {

Reply get_world(const Services& world, const AdminRequest&) {
  const TerrainSettings& terrain = world.settings.terrain;
  const VoxelPos spawn = world.settings.spawn.value_or(world.generator.spawn());
  const WorldStatus status = status_of(world);
  const history::Extent past = world.databases.history->extent().value_or(history::Extent());
  const store::Stats stored = world.databases.local ? world.databases.local->store().stats() : store::Stats();
  return json_reply({
      {"terrain", name_of(terrain.kind)},
      {"terrain_seed", std::to_string(static_cast<std::int64_t>(terrain.seed))},
      {"terrain_version", terrain.version},
      {"spawn", Json::array({spawn.x, spawn.y, spawn.z})},
      {"database", world.databases.connections.home->name()},
      {"online", status.avatars},
      {"problem", status.problem},
      {"journal_position", status.committed},
      {"chunk_bytes", stored.live_bytes},
      {"history_bytes", past.bytes},
      {"history_since", past.horizon_ms == 0 ? Json() : Json(format_instant(past.horizon_ms + 1))},
      {"in_cluster", world.membership != nullptr},
  });
}

Reply get_terrain(const Services& world, const AdminRequest&) {
  return binary_reply(
      to_bytes(std::pair(world.settings.terrain, world.settings.spawn.value_or(world.generator.spawn()))));
}

Reply get_check(const Services& world, const AdminRequest&) {
  const store::Report report = check_world(world);
  return json_reply({{"sound_chunks", report.sound_chunks},
                     {"damaged_chunks", report.damaged_chunks.size()},
                     {"faults", report.faults}});
}

Reply post_compact(const Services& world, const AdminRequest&) {
  if (!world.databases.local)
    return fail(Errc::invalid_argument, "a cluster keeps its chunks in PostgreSQL, which compacts them by itself");
  store::Store& chunks = world.databases.local->store();
  const std::uint64_t before = chunks.stats().disk_bytes;
  return world.storage.write_chunks().and_then([&] { return chunks.compact(); }).map([&] {
    const store::Stats after = chunks.stats();
    return json_reply(
        {{"disk_bytes_before", before}, {"disk_bytes", after.disk_bytes}, {"live_bytes", after.live_bytes}});
  });
}

Reply get_shards(const Services& world, const AdminRequest&) {
  Json servers = Json::array();
  for (const players::Shards::Listed& server : world.databases.shards->list()) {
    Json shards = Json::array();
    for (std::size_t shard = 0; shard < shard_count; ++shard) {
      if (server.held[shard]) shards.push_back(shard);
    }
    servers.push_back({{"server", server.name}, {"database", server.database}, {"shards", shards}});
  }
  return json_reply(servers);
}

/// The cluster's other servers would go on reading a shard where it was.
Result<void> check_alone(const Services& world) {
  if (world.membership == nullptr) return {};
  return world.databases.registry->roll().and_then([](const cluster::Roll& roll) -> Result<void> {
    if (roll.members.size() == 1) return {};
    return fail(Errc::invalid_argument, "in a cluster, shards move only while a single server runs");
  });
}

Reply post_shard_server(const Services& world, const AdminRequest& request) {
  // The URL comes as the body, since a query may end up in a proxy's log, password and all.
  return world.databases.shards->add_server(optional_parameter(request, "server"), request.body).map(empty_reply);
}

Reply post_shard_move(const Services& world, const AdminRequest& request) {
  const auto shard = number_parameter(request, "shard");
  if (!shard || *shard >= shard_count) return fail(Errc::invalid_argument, "shards are numbered from 0 to 255");
  return check_alone(world)
      .and_then([&] {
        return world.databases.shards->move(static_cast<Shard>(*shard), optional_parameter(request, "server"));
      })
      .map(empty_reply);
}

Reply post_rebalance(const Services& world, const AdminRequest&) {
  return world.databases.shards->rebalance([&] { return check_alone(world); }).map([](std::size_t moves) {
    return json_reply({{"moved", moves}});
  });
}

struct Route {
  std::string_view method, path;
  Reply (*handle)(const Services&, const AdminRequest&);
  /// The parameters that it takes. A mistyped one must not pass for one that was left out.
  std::string_view parameters;
  TokenScope scope = method == "GET" ? TokenScope::read : TokenScope::all;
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
    {"POST", "/admin/stages/patches", post_patches, "stage"},
    {"POST", "/admin/stages/publish", post_publish, "stage"},
    {"GET", "/admin/history", get_history, "player box since until action rollback limit"},
    {"GET", "/admin/history/heat", get_heat, "player box since until action rollback metres"},
    {"GET", "/admin/rollbacks", get_rollbacks},
    {"POST", "/admin/rollbacks", post_rollback, "player box since until action rollback apply"},
    {"GET", "/admin/online", get_online},
    {"GET", "/admin/players", get_players, "after"},
    {"GET", "/admin/player", get_player, "name history"},
    {"DELETE", "/admin/player", delete_player, "name"},
    {"POST", "/admin/player/role", post_role, "name role"},
    {"POST", "/admin/player/ban", post_ban, "name seconds for reason"},
    {"DELETE", "/admin/player/ban", delete_ban, "name"},
    {"POST", "/admin/player/kick", post_kick, "name"},
    {"POST", "/admin/player/tell", post_tell, "name text"},
    {"POST", "/admin/player/avatars", post_avatar, "name avatar"},
    {"GET", "/admin/items", get_items, "holder history"},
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
  if (scope != TokenScope::all && scope != route.scope && route.handle != get_items)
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

}  // namespace

AdminResponse route(const Services& world, const AdminRequest& request) {
  if (request.body.size() > admin_body_bytes_max)
    return error_response({Errc::too_large, "a request takes 64 MB at most"});
  for (const Route& route : routes) {
    if (route.method != request.method || route.path != request.path) continue;
    Reply reply = check_request(route, request).and_then([&] { return route.handle(world, request); });
    if (route.method != "GET" && route.scope != TokenScope::read && route.handle != post_patches)
      log_action(world, request, reply ? "done" : reply.error().message);
    return reply ? std::move(*reply) : error_response(reply.error());
  }
  return error_response(
      {Errc::not_found, fmt::format("the admin API has no {:.10} {:.100}", request.method, request.path)});
}

WorldStatus status_of(const Services& world) {
  const SimulationStats stats = world.host.look([](const Simulation& simulation) { return simulation.stats(); });
  const Progress progress = world.storage.progress();
  // The simulation alone can tell that a commit is overdue; of anything else, storage has the later news.
  const bool overdue = progress.refusing == Refusal::none && stats.refusing == Refusal::storage_behind;
  WorldStatus status{overdue ? stats.refusing : progress.refusing,
                     world.storage.problem(),
                     stats.avatars,
                     stats.resident_chunks,
                     progress.committed,
                     progress.chunks_stored,
                     stats.requests_saved,
                     stats.requests_refused,
                     stats.resident_holders,
                     progress.players_stored,
                     stats.queued,
                     stats.entities,
                     stats.paths,
                     stats.hand_overs,
                     stats.locks};
  if (status.refusing != Refusal::none && status.problem.empty()) status.problem = describe(status.refusing);
  return status;
}

std::int64_t now_ms(const Services& world) {
  const bool shared = world.membership != nullptr && !world.environment.manual();
  const std::int64_t time_us = shared ? world.membership->node().time_us(std::chrono::steady_clock::now()) : 0;
  return time_us != 0 ? time_us / 1000 : world.environment.time_ms();
}

Result<std::string> parameter(const AdminRequest& request, const std::string& name) {
  const auto found = request.query.find(name);
  if (found == request.query.end())
    return fail(Errc::invalid_argument, fmt::format("the parameter '{}' is missing", name));
  return found->second;
}

Result<std::uint64_t> number_parameter(const AdminRequest& request, const std::string& name) {
  return parameter(request, name).and_then([&](const std::string& text) -> Result<std::uint64_t> {
    std::uint64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error == std::errc() && end == text.data() + text.size() && number <= INT64_MAX) return number;
    return fail(Errc::invalid_argument,
                fmt::format("'{}' takes a whole number from 0 to {}, not '{:.40}'", name, INT64_MAX, text));
  });
}

Result<std::uint64_t> number_parameter(const AdminRequest& request, const std::string& name, std::uint64_t fallback) {
  return request.query.contains(name) ? number_parameter(request, name) : fallback;
}

std::string optional_parameter(const AdminRequest& request, const std::string& name) {
  return parameter(request, name).value_or("");
}

AdminResponse empty_reply() { return {.body = "{}"}; }

AdminResponse binary_reply(const Buffer& bytes) {
  return {200, "application/octet-stream", std::string(text_of(bytes))};
}

AdminResponse json_reply(const Json& body) {
  return {.body = body.dump(-1, ' ', false, Json::error_handler_t::replace)};
}

}  // namespace world
}  // namespace worldhold
