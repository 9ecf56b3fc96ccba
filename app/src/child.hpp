#pragma once

#include <sys/types.h>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>
#include "worldhold/base/error.hpp"

namespace worldhold::app {

/// A program that runs for as long as this object lives, and no longer than this process.
class Child {
 public:
  struct Options {
    std::vector<std::string> command;
    std::filesystem::path log;  // Takes all of its output.
    bool unprivileged = false;  // As the user nobody, if this is root.
    int stop_signal = 15;
  };

  [[nodiscard]] static Result<Child> start(Options options);
  Child(Child&& other) noexcept : options_(std::move(other.options_)), pid_(std::exchange(other.pid_, 0)) {}
  /// Stops it, and waits.
  ~Child();

  pid_t pid() const { return pid_; }
  /// Waits for its end. An error holds the end of its log.
  [[nodiscard]] Result<void> finish();
  /// Waits for a line of its log that holds `marker`, and returns what follows that.
  [[nodiscard]] Result<std::string> await(std::string_view marker);

 private:
  Child(Options options, pid_t pid) : options_(std::move(options)), pid_(pid) {}

  std::string output() const;
  tl::unexpected<Error> failure() const;

  Options options_;
  pid_t pid_;
};

inline constexpr uid_t nobody = 65534;

}  // namespace worldhold::app
