#include <fmt/core.h>

#include "bots/swarm.hpp"
#include "commands.hpp"

namespace worldhold::app {
namespace {

Result<void> run_bots(const bots::SwarmOptions& options, bool as_json) {
  if (!options.url.starts_with("http://") && !options.url.starts_with("https://")) {
    return fail(
        Errc::invalid_argument,
        fmt::format("'{}' is no URL: give the one that `serve` printed, such as http://127.0.0.1:7770", options.url));
  }
  const auto report = bots::run_swarm(options);
  if (!report) return fail(report.error());
  print(*report, as_json);
  if (report->failure) return fail(*report->failure);
  if (report->dropped > 0) return fail(Errc::unavailable, fmt::format("{} bots were dropped", report->dropped));
  if (report->mismatches() > 0)
    return fail(Errc::corrupt, fmt::format("the bots saw {} things that were not so", report->mismatches()));
  return {};
}

}  // namespace

void add_bots(Command& root) {
  Command& command = root.subcommand("bots", "Load a server with bots, and check what they see");
  const auto& url = command.argument("URL", "The server, as `serve` printed it");
  const auto& count = command.integer("--count", 100, 1, 50'000, "How many bots");
  const auto& seconds = command.number("--seconds", 10, 0, 86'400, "How long they play once all have joined");
  const auto& scenario = command.option("--scenario", "NAME", "crowd (the default), spread, build, huddle or trade");
  const auto& verify = command.integer("--verify", 32, 1, 50'000, "How many run the whole client and check their view");
  const auto& loss = command.number("--loss", 0, 0, 90, "The percentage of datagrams to lose in each direction");
  const auto& saved_log = command.option("--saved-log", "FILE", "Write a line `X,Y,Z MATERIAL` for each saved edit");
  const auto& secret = command.option("--secret", "TEXT", "The same text brings the same accounts back");
  const auto& json = command.flag("--json", "Report as JSON");
  command.action([&] {
    return run_bots({url, scenario.value_or("crowd"), static_cast<std::uint32_t>(count),
                     static_cast<std::uint32_t>(verify), seconds, loss, saved_log, secret},
                    json);
  });
}

}  // namespace worldhold::app
