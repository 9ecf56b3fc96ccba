#include <fmt/core.h>
#include "commands.hpp"
#include "games.hpp"
#include "json.hpp"
#include "rehearsal_stage.hpp"
#include "world_link.hpp"

namespace worldhold::app {
namespace {

Result<void> test_game(const std::string& name, bool borders) {
  const auto files = find_game(name);
  if (!files) return fail(files.error());
  std::string folder = (std::filesystem::temp_directory_path() / "worldhold-test-XXXXXX").string();
  if (mkdtemp(folder.data()) == nullptr) return fail(Errc::io, "cannot make a folder like " + folder);
  RehearsalStage stage(rules::pack_source(*files), folder, borders);
  int cases = 0, failures = 0;
  const auto report = [&](const std::string& test, const std::string& failure) {
    ++cases;
    failures += failure.empty() ? 0 : 1;
    failure.empty() ? fmt::print("ok      {}\n", test) : fmt::print("FAILED  {}\n        {}\n", test, failure);
  };
  if (auto ran = rules::run_tests(*files, stage, report); !ran) return ran;
  if (cases == 0) return fail(Errc::not_found, "the game has no tests: put calls of test.case into tests/NAME.lua");
  if (failures > 0) return fail(Errc::invalid_argument, fmt::format("{} of {} tests have failed", failures, cases));
  return {};
}

}  // namespace

void add_test(Command& root) {
  Command& command = root.subcommand("test", "Run a game's own tests, without a network");
  const auto& game = command.argument("GAME", "A game's folder, a world that has one, or survival");
  const auto& borders = command.flag("--borders", "Run them on two servers, with a border every 2 m");
  command.action([&] { return test_game(game, borders); });
}

void add_api(Command& root) {
  Command& command = root.subcommand("api", "Print the reference of the Lua API");
  const auto& stubs = command.flag("--stubs", "Print type stubs for an editor instead");
  command.action([&] {
    fmt::print("{}", stubs ? rules::editor_stubs() : rules::api_reference());
    return Result<void>();
  });
}

void add_costs(Command& root) {
  Command& command = root.subcommand("costs", "Show what a running game's handlers and players' machines cost");
  const auto& world = command.argument("WORLD", "The world's folder");
  const auto& json = command.flag("--json", "Report as JSON");
  command.action([&] {
    return call_world(world, {"GET", "/admin/rules/costs"}).and_then(parse_json).map([&](const Json& costs) {
      if (json) return fmt::print("{}\n", costs.dump());
      fmt::print("seconds\truns\tfailures\thandler\n");
      print_rows(costs["handlers"], {"seconds", "runs", "failures", "handler"});
      fmt::print("\ninstructions\towner\n");
      print_rows(costs["owners"], {"instructions", "owner"});
    });
  });
}

}  // namespace worldhold::app
