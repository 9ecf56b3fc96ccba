#pragma once

#include <chrono>
#include <csignal>

namespace worldhold::app {

/// Holds SIGINT and SIGTERM back for wait(). Make it before any thread starts, so that all inherit that.
class StopSignals {
 public:
  StopSignals() {
    sigemptyset(&signals_);
    for (const int signal : {SIGINT, SIGTERM}) sigaddset(&signals_, signal);
    pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  }

  /// Whether one has come within that time.
  bool wait(std::chrono::milliseconds most) const {
    const timespec timeout{most.count() / 1000, most.count() % 1000 * 1'000'000};
    return sigtimedwait(&signals_, nullptr, &timeout) > 0;
  }

 private:
  sigset_t signals_{};
};

}  // namespace worldhold::app
