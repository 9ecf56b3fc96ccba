#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "worldhold/base/error.hpp"

namespace worldhold::app {

/// One command of the command line, being declared. Each declaration returns a reference that lasts as long as the
/// program and holds the user's value by the time the action runs, so the action captures it with [&].
class Command {
 public:
  virtual ~Command() = default;

  virtual Command& subcommand(const std::string& name, const std::string& help) = 0;

  /// A required positional, such as "WORLD".
  virtual const std::string& argument(const std::string& name, const std::string& help) = 0;
  /// All the remaining positionals, of which there are at least `least`.
  virtual const std::vector<std::string>& arguments(const std::string& name, int least, const std::string& help) = 0;
  /// Such as ("--at", "X,Y,Z", ...).
  virtual const std::optional<std::string>& option(const std::string& name, const std::string& value_name,
                                                   const std::string& help) = 0;
  virtual const std::int64_t& integer(const std::string& name, std::int64_t fallback, std::int64_t least,
                                      std::int64_t most, const std::string& help) = 0;
  virtual const double& number(const std::string& name, double fallback, double least, double most,
                               const std::string& help) = 0;
  virtual const bool& flag(const std::string& name, const std::string& help) = 0;

  /// An error's message goes to standard error, and the exit status is then 1.
  virtual void action(std::function<Result<void>()> run) = 0;
};

/// Parses the command line against what `declare` adds to the root, runs the chosen action, and gives the exit status.
int run_command_line(int argc, char** argv, const std::function<void(Command& root)>& declare);

}  // namespace worldhold::app
