#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "worldhold/base/error.hpp"
#include "worldhold/model/limits.hpp"
#include "worldhold/motion/step.hpp"
#include "worldhold/terrain/generator.hpp"

namespace worldhold {

enum class Guests : std::uint8_t {
  off,
  loopback,  // Only while the server listens on a loopback address.
  anywhere,
};

enum class Tls : std::uint8_t {
  automatic,  // Unless the server listens on a loopback address.
  on,
  off,
};

/// What a server of a cluster does.
enum class ServerRole : std::uint8_t { all, edge, sim };

/// How a studio's own accounts sign in.
struct JwtSettings {
  std::string key_file;  // From the world's folder. Empty: they do not.
  std::string algorithm = "RS256";
  std::string audience, issuer;
};

/// The contents of worldhold.toml.
struct Settings {
  TerrainSettings terrain;
  /// Names in terrain/, and their spacing. Opening a world reads them into `terrain`.
  std::map<std::string, std::int32_t> structures;
  std::optional<VoxelPos> spawn;  // Absent: where the generator puts it.

  std::string listen = "127.0.0.1:7770";
  std::string public_address;  // HOST:PORT as clients reach it; empty when that is the listening address.
  std::string public_url;
  std::vector<std::string> allowed_origins;
  Tls tls = Tls::automatic;
  std::string tls_certificate_file, tls_key_file;  // From the world's folder. Empty: a generated one.
  std::uint32_t joins_per_minute = 60, requests_per_second = 100;
  Guests guests = Guests::loopback;
  JwtSettings jwt;
  std::uint32_t players_max = 20'000;
  std::uint32_t entity_view_metres = 128;
  std::uint32_t terrain_view_metres = 256;
  std::uint32_t horizon_metres = 8192;
  std::uint32_t client_bytes_per_second = 24'000;

  std::uint32_t datagram_bytes = 1225;
  std::uint32_t visible_max = 16'384;
  std::uint32_t edge_threads = 0;  // 0: one for every two cores.
  MotionRules motion{.ticks_per_second = 20, .flight = true};
  PlayerLimits limits;
  bool free_building = true;
  std::vector<Item> starting_items{{"coin", 100}, {"stone", 20}, {"wood", 20}};

  std::vector<std::string> http_origins;

  std::string assets_url, assets_key;  // Empty: the world's own assets/ folder, if it has one.

  std::uint32_t history_days = 90, history_megabytes = 2048;
  std::uint64_t ledger_keep_seconds = 0;  // 0: for good.
  std::string backup_folder;              // From the world's folder. Empty: no schedule.
  std::uint64_t backup_every_seconds = 6 * 3600ULL;
  std::uint32_t backup_days = 30;

  std::string database;  // A PostgreSQL URL; empty for SQLite.

  std::string nats, nats_ca_file;  // With `nats`, the world lives in a cluster.
  ServerRole role = ServerRole::all;
  std::uint32_t region_metres = 256;
};

/// For a world with a game: nobody flies, building costs items, and the game gives out the first ones.
Settings settings_for_game(const TerrainSettings& terrain);
/// Refuses unknown names and values out of range, and names the line.
[[nodiscard]] Result<Settings> parse_settings(std::string_view toml);

/// A commented file that parses back to `settings`.
std::string format_settings(const Settings& settings);

/// The text of a settings file with one setting changed to this text, and all else as it was.
std::string with_setting(std::string_view toml, std::string_view name, const std::string& text);

}  // namespace worldhold
