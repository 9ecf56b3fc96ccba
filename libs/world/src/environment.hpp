#pragma once

#include <atomic>
#include <mutex>

#include "worldhold/base/random.hpp"
#include "worldhold/world/world.hpp"

namespace worldhold::world {

/// The clock, chance and the log: real, or with a manual seed made up. Any thread may call it.
class Environment {
 public:
  explicit Environment(OpenOptions options, bool in_cluster = false);

  const OpenOptions& options() const { return options_; }

  bool manual() const { return options_.manual_seed.has_value(); }
  /// A command does its storage work as it goes, so it needs threads only in a cluster.
  bool threaded() const { return !manual() && (options_.opener == Opener::server || in_cluster_); }
  std::int64_t time_ms() const;
  /// For durations.
  std::int64_t steady_ms() const;
  std::uint64_t random();
  /// For Simulation::install.
  std::string secret();
  void log(std::string_view line) const;

  /// Once it is set, long work ends at its next step.
  std::atomic<bool> stopping = false;

  /// Moves the made-up clock.
  void pass(std::int64_t milliseconds) { manual_time_ms_ += milliseconds; }
  /// Keeps the made-up numbers of this opening apart from those of others with the same seed.
  void stir(std::uint64_t epoch) { draws_ = epoch << 40; }

 private:
  const OpenOptions options_;
  const bool in_cluster_;
  std::atomic<std::int64_t> manual_time_ms_ = options_.manual_time_ms;
  std::atomic<std::uint64_t> draws_ = 0;
};

}  // namespace worldhold::world
