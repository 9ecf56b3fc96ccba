#pragma once

#include <gmock/gmock.h>
#include "rig.hpp"
#include "worldhold/rules/rules.hpp"

namespace worldhold::rules {

inline Result<std::unique_ptr<Game>> load_main(const std::string& lua) {
  return load_game(pack_source({{"main.lua", lua}}));
}

/// A simulation with a game, and with player 1 at the spawn.
class Table : public Rig {
 public:
  explicit Table(const std::string& lua, SimulationOptions options = {}) : Rig(generous(std::move(options))) {
    install(lua);
    join(1);
  }

  void install(const std::string& lua) {
    testing::must(simulation.install(testing::must(load_main(lua)), "0123456789abcdef"));
  }

  /// The refusal's words, or "done".
  std::string act(const std::string& name, std::vector<std::string> arguments = {}, std::uint64_t session = 1) {
    outcomes.clear();
    commands.acts.push_back({SessionId{session}, ++request, 0, {}, name, std::move(arguments)});
    for (int i = 0; i < 200 && outcomes.empty(); ++i) step();
    const Outcome outcome = outcomes.at(0);
    return outcome.refusal == Refusal::none ? "done"
           : outcome.reason.empty()         ? std::string(describe(outcome.refusal))
                                            : outcome.reason;
  }
  void step(int count = 1) {
    for (int i = 0; i < count; ++i) {
      inbox.progress.time_ms += 50;
      tick();
      for (const Said& said : frame.chat) chat.push_back(said.text);
      copy_to_end(errands, frame.errands);
    }
  }
  std::vector<std::string> log() { return std::exchange(simulation.outbox().log, {}); }

  std::vector<std::string> chat;
  std::vector<Errand> errands;

 private:
  static SimulationOptions generous(SimulationOptions options) {
    options.limits.edit_burst = 10'000;
    return options;
  }
};

/// What the body of a handler returns, as text, or else the line that its failure logs.
inline std::string result_of(const std::string& body, const std::string& above = "") {
  Table table(above + " local function body(player)\n" + body +
              "\nend define.action('go', {}, function(player) message.tell(player, tostring(body(player))) end)");
  const std::string outcome = table.act("go");
  const std::vector<std::string> log = table.log();
  return !log.empty()         ? log.back().substr(log.back().starts_with(fault_in_log) ? fault_in_log.size() : 0)
         : table.chat.empty() ? outcome
                              : table.chat.back();
}

}  // namespace worldhold::rules
