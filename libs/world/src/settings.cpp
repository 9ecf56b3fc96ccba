#include "worldhold/world/settings.hpp"

#include "setting_kinds.hpp"

namespace worldhold {
namespace {

using namespace setting_kinds;

constexpr std::int64_t settings_format = 1;

std::vector<Setting> terrain_settings_of(Settings& s) {
  std::vector<Setting> all{
      pinned(
          choice("terrain", s.terrain.kind, {std::begin(terrain_kind_names), std::end(terrain_kind_names)},
                 "The untouched land. Edits lie on top of it, so no terrain setting can change once there are any.")),
      pinned(whole("terrain_seed", s.terrain.seed, INT64_MIN, INT64_MAX, "")),
      pinned(whole("terrain_version", s.terrain.version, 1, UINT16_MAX, ""))};
  for (const auto& [name, field, least, most, meaning] : shape_settings)
    all.push_back(whole(name, s.terrain.shape.*field, least, most, meaning));
  all.push_back(
      spacings("terrain_structures", s.structures,
               "What `worldhold structure` has made, each with the side of the square in which one may stand."));
  return all;
}

std::vector<Setting> other_settings_of(Settings& s) {
  return {
      position("spawn", s.spawn, "Where newcomers start, as [X, Y, Z]. Empty: on open ground near the origin."),
      text("listen", s.listen, "HOST:PORT for UDP, HTTP and WebSocket. 0.0.0.0 opens the server to the network."),
      text("public_address", s.public_address, "HOST:PORT as clients reach the server, where that is another."),
      text("public_url", s.public_url, "Behind a proxy with TLS: the https://HOST that clients open."),
      texts("allowed_origins", s.allowed_origins, "Other web sites whose pages may connect."),
      choice("tls", s.tls, {"auto", "on", "off"},
             "\"auto\" is on unless the server listens on loopback. Turn it off only behind a proxy that has TLS, or "
             "on a\n"
             "# network that you trust. The two PEM files are read again when they change; without them the server "
             "makes its own."),
      text("tls_certificate_file", s.tls_certificate_file, ""),
      text("tls_key_file", s.tls_key_file, ""),
      whole("joins_per_minute", s.joins_per_minute, 0, 10'000'000,
            "From one address, unless the server listens on loopback. 0: no limit."),
      whole("requests_per_second", s.requests_per_second, 0, 10'000'000, ""),
      choice(
          "guests", s.guests, {"off", "loopback", "anywhere"},
          R"(Who may join with only a name: "off", "anywhere", or "loopback", which is while listening on that or with --public.)"),
      text("jwt_key_file", s.jwt.key_file,
           "To let a studio's own accounts sign in with a JWT: the file with the public key or the shared secret,\n"
           "# the one algorithm that tokens may use, the audience that they have to name, and if you like their "
           "issuer."),
      text("jwt_algorithm", s.jwt.algorithm, ""),
      text("jwt_audience", s.jwt.audience, ""),
      text("jwt_issuer", s.jwt.issuer, ""),
      whole("players_max", s.players_max, 1, 500'000, "Players online at once. More wait in a queue."),
      whole("entity_view_metres", s.entity_view_metres, 16, 512, "How far a player sees other players."),
      whole("terrain_view_metres", s.terrain_view_metres, 32, 1024, "How far a player is sent edits."),
      whole("horizon_metres", s.horizon_metres, 0, horizon_metres_max,
            "How far a player sees the land and what is built on it, ever coarser."),
      whole("client_bytes_per_second", s.client_bytes_per_second, 4'000, 1'000'000,
            "What each client is sent of other players. With less, distant ones are updated less often."),
      whole("datagram_bytes", s.datagram_bytes, 576, 1225,
            "The largest UDP payload after the handshake, for paths that carry less."),
      whole("visible_max", s.visible_max, 32, 1'000'000,
            "Entities that one client sees at most. The nearest and most important are kept."),
      whole("edge_threads", s.edge_threads, 0, 256,
            "Threads that serve clients. 0: one for every two cores, up to 16."),
      whole("ticks_per_second", s.motion.ticks_per_second, 10, 60, "Steps of the simulation."),
      yes_or_no("flight", s.motion.flight, "Whether players may fly."),
      whole("flight_metres_per_second", s.motion.flight_metres_per_second, 1, 60, ""),
      whole("brush_metres", s.limits.brush_metres, 1, brush_metres_max,
            "In a smooth world: the greatest radius of a player's brush."),
      whole("reach_metres", s.limits.reach_metres, 1, 1024, "How far from the eye a player may edit."),
      yes_or_no("line_of_sight", s.limits.line_of_sight, "False: players may edit, and open chests, through walls."),
      whole("edits_per_second", s.limits.edits_per_second, 1, 10'000'000,
            "How fast one player may edit, or use items, and how much at once."),
      whole("edit_burst", s.limits.edit_burst, 1, 10'000'000, ""),
      whole("trade_metres", s.limits.trade_metres, 1, 1'000'000, "How near two players have to be to open a trade."),
      whole("spawn_offset_metres", s.limits.spawn_offset_metres, 0, 1'000'000,
            "How far from the spawn, along each axis, a newcomer may ask to start."),
      yes_or_no("free_building", s.free_building,
                "False: placing a voxel takes an item of its kind, and digging gives one."),
      stock("starting_items", s.starting_items,
            "What each new avatar is given. Text in place of an amount makes a unique item with that data."),
      texts("http_origins", s.http_origins, R"(What the game's rules may call, such as ["https://shop.example.com"].)"),
      text("assets_url", s.assets_url,
           "Where clients get assets from, and the public key that `assets publish` printed. Empty: the server\n"
           "# publishes and serves the folder assets/."),
      text("assets_key", s.assets_key, ""),
      whole("history_days", s.history_days, 0, 36'500, "How long and how much history is kept. The oldest goes first."),
      whole("history_megabytes", s.history_megabytes, 1, 10'000'000, ""),
      duration_or_forever("ledger_keep", s.ledger_keep_seconds,
                          R"(How long the ledger keeps each transfer of items, such as "90d". The audit stays exact.)"),
      text("backup_folder", s.backup_folder,
           "Unless empty, the server backs the world up there, and keeps each backup for at least that many days."),
      duration("backup_every", s.backup_every_seconds, ""),
      whole("backup_days", s.backup_days, 1, 36'500, ""),
      text("database", s.database,
           "A PostgreSQL URL for the journal and the players, which then move there for good. Empty: SQLite."),
      text("nats", s.nats,
           "With a NATS URL as well, the whole world moves into the database, and any number of servers share it.\n"
           "# A tls:// server needs a certificate that the system trusts, or else this file does."),
      text("nats_ca_file", s.nats_ca_file, ""),
      choice("role", s.role, {"all", "edge", "sim"},
             R"(In a cluster: "edge" only serves clients, and "sim" only runs regions.)"),
      whole("region_metres", s.region_metres, 2, 4096,
            "A region's side, rounded down to a power of two. It is fixed when the world enters a cluster."),
  };
}

std::vector<Setting> settings_of(Settings& settings) {
  std::vector<Setting> all = terrain_settings_of(settings);
  for (Setting& setting : other_settings_of(settings)) all.push_back(std::move(setting));
  return all;
}

Result<void> check_settings_format(const toml::table& table) {
  const auto format = table["format"].value_exact<std::int64_t>();
  if (format == settings_format) return {};
  if (format > settings_format) {
    return fail(Errc::too_new, fmt::format("it has format {}, but this version reads up to {}: upgrade Worldhold",
                                           *format, settings_format));
  }
  return fail(Errc::invalid_argument, fmt::format("it lacks the line `format = {}`", settings_format));
}

}  // namespace

Settings settings_for_game(const TerrainSettings& terrain) {
  return {.terrain = terrain,
          .motion = {.flight = false},
          .limits = {.brush_metres = 2},
          .free_building = false,
          .starting_items = {}};
}

Result<Settings> parse_settings(std::string_view toml) try {
  const toml::table table = toml::parse(toml);
  if (const auto known = check_settings_format(table); !known) return fail(known.error());
  Settings settings;
  const std::vector<Setting> all = settings_of(settings);
  std::vector<std::string_view> names(all.size());
  std::transform(all.begin(), all.end(), names.begin(), [](const Setting& setting) { return setting.name; });
  for (const auto& [key, node] : table) {
    if (key == "format") continue;
    const auto found = std::find(names.begin(), names.end(), key.str());
    const Result<void> read = found != names.end()
                                  ? all[found - names.begin()].read(node)
                                  : fail(Errc::invalid_argument, fmt::format("is not a setting; the nearest is '{}'",
                                                                             world::nearest_name(key.str(), names)));
    if (!read) {
      return fail(Errc::invalid_argument,
                  fmt::format("line {}: '{}' {}", key.source().begin.line, key.str(), read.error().message));
    }
  }
  settings.motion.smooth = settings.terrain.kind == TerrainKind::smooth;
  return Generator::create(settings.terrain).map([&](const Generator&) { return settings; });
} catch (const toml::parse_error& error) {
  return fail(Errc::invalid_argument, fmt::format("line {}: {}", error.source().begin.line, error.description()));
}

std::string format_settings(const Settings& settings) {
  Settings given = settings;
  Settings defaults;
  const std::vector<Setting> all = settings_of(given);
  const std::vector<Setting> usual = settings_of(defaults);
  std::string out = fmt::format(
      "# The settings of a Worldhold world, read when it is opened. A line that is commented out shows the default.\n"
      "format = {}\n",
      settings_format);
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (!all[i].comment.empty()) out += fmt::format("\n# {}\n", all[i].comment);
    const bool live = all[i].pinned || all[i].written != usual[i].written;
    out += fmt::format("{}{} = {}\n", live ? "" : "#", all[i].name, all[i].written);
  }
  return out;
}

std::string with_setting(std::string_view toml, std::string_view name, const std::string& text) {
  const std::string setting = fmt::format("{} = {}\n", name, toml_string(text));
  std::string out;
  std::istringstream lines{std::string(toml)};
  for (std::string line; std::getline(lines, line);) {
    const std::size_t start = std::min(line.find_first_not_of("# \t"), line.size());
    const bool sets_it =
        line.substr(start, line.find_first_of(" \t=", start) - start) == name && line.find('=') != line.npos;
    if (!sets_it) out += line + "\n";
  }
  return out + setting;
}

}  // namespace worldhold
