#include "routes.hpp"

#include <fmt/core.h>

#include <charconv>

#include "json.hpp"

namespace worldhold {
namespace {

struct ErrorKind {
  Errc code;
  std::string_view name;
  int status;
};

constexpr ErrorKind error_kinds[] = {
    {Errc::io, "io", 500},
    {Errc::invalid_argument, "invalid_argument", 400},
    {Errc::not_found, "not_found", 404},
    {Errc::denied, "denied", 403},
    {Errc::conflict, "conflict", 409},
    {Errc::corrupt, "corrupt", 500},
    {Errc::too_new, "too_new", 500},
    {Errc::too_large, "too_large", 413},
    {Errc::disk_full, "disk_full", 507},
    {Errc::unavailable, "unavailable", 503},
};

template <class Matches>
const ErrorKind& error_kind(const Matches& matches) {
  const auto* found = std::find_if(std::begin(error_kinds), std::end(error_kinds), matches);
  return found == std::end(error_kinds) ? error_kinds[0] : *found;
}

}  // namespace

AdminResponse error_response(const Error& error) {
  const ErrorKind& kind = error_kind([&](const ErrorKind& each) { return each.code == error.code; });
  AdminResponse response = world::json_reply({{"error", error.message}, {"code", kind.name}});
  response.status = kind.status;
  return response;
}

Result<std::string> body_of(AdminResponse response) {
  if (response.status == 200) return std::move(response.body);
  const auto body = world::Json::parse(response.body, nullptr, false);
  if (!body.is_object() || !body.contains("error") || !body["error"].is_string()) {
    return fail(Errc::io, fmt::format("the server answered {}: {:.200}", response.status, response.body));
  }
  const auto named = [&](const ErrorKind& each) { return body.contains("code") && body["code"] == each.name; };
  return fail(error_kind(named).code, body["error"].get<std::string>());
}

namespace world {
namespace {

Reply get_world(const Services& world, const AdminRequest&) {
  const TerrainSettings& terrain = world.settings.terrain;
  const VoxelPos spawn = world.settings.spawn.value_or(world.generator.spawn());
  const WorldStatus status = status_of(world);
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
  });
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
};

constexpr Route routes[] = {
    {"GET", "/admin/world", get_world},
    {"GET", "/admin/check", get_check},
    {"POST", "/admin/compact", post_compact},
    {"GET", "/admin/materials", get_materials},
    {"GET", "/admin/chunks", get_chunks},
    {"POST", "/admin/chunks/read", post_chunks_read},
    {"POST", "/admin/fill", post_fill},
    {"POST", "/admin/stages", post_stage},
    {"DELETE", "/admin/stages", delete_stage},
    {"POST", "/admin/stages/patches", post_patches},
    {"POST", "/admin/stages/publish", post_publish},
    {"GET", "/admin/players", get_players},
    {"GET", "/admin/player", get_player},
    {"DELETE", "/admin/player", delete_player},
    {"POST", "/admin/player/role", post_role},
    {"POST", "/admin/player/ban", post_ban},
    {"DELETE", "/admin/player/ban", delete_ban},
    {"POST", "/admin/player/kick", post_kick},
    {"POST", "/admin/player/tell", post_tell},
    {"POST", "/admin/player/avatars", post_avatar},
    {"GET", "/admin/items", get_items},
    {"POST", "/admin/items/transfer", post_transfer},
    {"GET", "/admin/audit", get_audit},
    {"GET", "/admin/rules/costs", get_rule_costs},
    {"GET", "/admin/cluster", get_cluster},
    {"POST", "/admin/cluster/drain", post_drain},
    {"GET", "/admin/shards", get_shards},
    {"POST", "/admin/shards/servers", post_shard_server},
    {"POST", "/admin/shards/move", post_shard_move},
    {"POST", "/admin/shards/rebalance", post_rebalance},
};

}  // namespace

AdminResponse route(const Services& world, const AdminRequest& request) {
  if (request.body.size() > admin_body_bytes_max)
    return error_response({Errc::too_large, "a request takes 64 MB at most"});
  for (const Route& route : routes) {
    if (route.method != request.method || route.path != request.path) continue;
    Reply reply = route.handle(world, request);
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
