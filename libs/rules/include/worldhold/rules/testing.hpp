#pragma once

#include "worldhold/rules/rules.hpp"
#include "worldhold/sim/scene.hpp"

namespace worldhold::rules {

/// The world that a game's own tests play in. An error is a refusal, or else fails the test.
class TestStage {
 public:
  virtual ~TestStage() = default;

  /// A new world with the game, in place of the last.
  virtual Result<void> reset() = 0;
  /// Stops the server and starts it again, which puts every player out.
  virtual Result<void> restart() = 0;
  virtual Result<void> run(const Script& script) = 0;
  virtual void wait(double seconds) = 0;

  virtual Result<Handle> join(const std::string& name) = 0;
  virtual Result<void> leave(Handle player) = 0;
  /// The input holds from now on.
  virtual Result<void> steer(Handle player, std::optional<Look> look, std::int8_t forward) = 0;
  virtual Result<void> edit(Handle player, VoxelPos pos, MaterialId material) = 0;
  virtual Result<void> use_items(Handle player, ItemAction action) = 0;
  virtual Result<void> act(Handle player, std::string name, std::vector<std::string> arguments) = 0;
  virtual Result<void> say(Handle player, std::string text) = 0;

  // Each since the last call.
  virtual std::vector<std::string> take_chat(Handle player) = 0;
  virtual std::vector<Errand> take_calls() = 0;
  virtual std::vector<std::string> take_faults() = 0;
  virtual void answer(WebReply reply) = 0;
};

/// Runs the cases of each tests/*.lua, and tells `report` each one's name and why it failed, or nothing.
/// An error if a file does not load.
[[nodiscard]] Result<void> run_tests(
    const Files& files, TestStage& stage,
    const std::function<void(const std::string& name, const std::string& failure)>& report);

}  // namespace worldhold::rules
