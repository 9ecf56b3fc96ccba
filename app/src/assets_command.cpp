#include <fmt/core.h>

#include "assets_fetching.hpp"
#include "commands.hpp"
#include "json.hpp"
#include "worldhold/packs/publish.hpp"

namespace worldhold::app {
namespace {

void add_publish(Command& assets) {
  Command& command = assets.subcommand("publish", "Pack a folder of assets into files for any web server");
  const auto& source = command.argument("DIR", "The assets");
  const auto& out = command.argument("OUT", "The folder to serve; a later version adds to it");
  const auto& key = command.option("--key", "FILE", "The secret key, made if a first version finds none (OUT.key)");
  const auto& zones = command.option("--zones", "FILE", "The zones, in TOML (DIR/asset-zones.toml)");
  const auto& level = command.integer("--level", 3, 1, 19, "The zstd level");
  const auto& repack = command.flag("--repack", "Write everything afresh, so that prune can drop all earlier packs");
  const auto& json = command.flag("--json", "Print the result as JSON");
  command.action([&] {
    const packs::PublishOptions options{
        .source = source,
        .out = out,
        .key = key.value_or(""),
        .zones = zones.value_or(""),
        .zstd_level = static_cast<int>(level),
        .repack = repack,
        .warn = [](const std::string& text) { fmt::print(stderr, "warning: {}\n", text); }};
    return packs::publish(options).map([&](const packs::Published& done) {
      const std::string public_key = assets::to_hex(done.key);
      const Json report{{"version", done.version},
                        {"key", public_key},
                        {"assets", done.assets},
                        {"bytes", done.bytes},
                        {"changed", done.changed},
                        {"packs_written", done.packs_written},
                        {"bytes_written", done.bytes_written}};
      if (json) return fmt::print("{}\n", report.dump());
      fmt::print("version {}: {} assets, {}; {}\npublic key {}\n", done.version, done.assets, size_text(done.bytes),
                 done.changed ? fmt::format("wrote {} in {} packs", size_text(done.bytes_written), done.packs_written)
                              : "nothing has changed",
                 public_key);
    });
  });
}

void add_prune(Command& assets) {
  Command& command = assets.subcommand("prune", "Drop old versions, and the packs that only they use");
  const auto& out = command.argument("OUT", "The published folder");
  const auto& keep = command.integer("--keep", 2, 1, 1'000'000, "How many versions stay");
  command.action([&] {
    return packs::prune(out, static_cast<std::size_t>(keep)).map([](const packs::Pruned& pruned) {
      fmt::print("removed {} versions and {} packs, {}\n", pruned.versions, pruned.packs, size_text(pruned.bytes));
    });
  });
}

}  // namespace

void add_assets(Command& root) {
  Command& assets = root.subcommand("assets", "Publish and fetch a game's assets");
  add_publish(assets);
  add_assets_fetch(assets);
  add_assets_ls(assets);
  add_assets_verify(assets);
  add_prune(assets);
}

}  // namespace worldhold::app
