#include <fmt/core.h>
#include "commands.hpp"
#include "json.hpp"
#include "worldhold/rules/rules.hpp"
#include "worldhold/world/recording.hpp"

namespace worldhold::app {
namespace {

Result<void> replay(const std::string& file, bool each_tick, bool as_json) {
  Replayed last, slowest;
  Duration total{};
  const auto milliseconds = [](Duration time) { return std::chrono::duration<double, std::milli>(time).count(); };
  const auto note = [&](const Replayed& tick) {
    last = tick;
    total += tick.took;
    if (tick.took > slowest.took) slowest = tick;
    if (each_tick) fmt::print("{} {:016x} {:.3f}\n", tick.tick, tick.world_hash, milliseconds(tick.took));
  };
  return replay_recording(file, rules::load_game, note).map([&] {
    const Json summary{{"ticks", last.tick},
                       {"world_hash", fmt::format("{:016x}", last.world_hash)},
                       {"total_ms", std::round(milliseconds(total))},
                       {"slowest_tick", slowest.tick},
                       {"slowest_ms", milliseconds(slowest.took)}};
    as_json ? fmt::print("{}\n", summary.dump()) : print_fields(summary);
  });
}

}  // namespace

void add_replay(Command& root) {
  Command& command = root.subcommand("replay", "Run a recorded simulation again, and check its hash at every tick");
  const auto& file = command.argument("FILE", "What `serve --record` has written");
  const auto& ticks = command.flag("--ticks", "Print each tick's number, hash and milliseconds");
  const auto& json = command.flag("--json", "Report as JSON");
  command.action([&] { return replay(file, ticks, json); });
}

}  // namespace worldhold::app
