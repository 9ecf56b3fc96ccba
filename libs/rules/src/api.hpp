#pragma once

#include <array>
#include <span>
#include "vm.hpp"

namespace worldhold::rules {

class Call;

/// One function of the API: its binding, its stub and its entry in the reference.
struct Function {
  enum class When : std::uint8_t { handling, loading, always };

  const char* name;        // As in "world.set".
  const char* parameters;  // "pos: Position, material: string"
  const char* results;
  const char* help;
  void (*run)(Call&);
  When when = When::handling;
};

std::span<const Function> defining_functions();
std::span<const Function> world_functions();
std::span<const Function> item_functions();
std::span<const Function> entity_functions();
std::span<const Function> state_functions();
std::span<const Function> testing_functions();
/// Without those for tests.
inline std::array<std::span<const Function>, 5> game_functions() {
  return {defining_functions(), world_functions(), item_functions(), entity_functions(), state_functions()};
}

/// Makes them globals.
void bind(lua_State* state, std::span<const Function> functions);

/// Runs `script` in a transaction of a game's test.
Result<void> run_for_test(Vm& vm, const Script& script);

}  // namespace worldhold::rules
