#pragma once

#include <optional>
#include <string>

#include "report.hpp"

namespace worldhold::app::bots {

struct SwarmOptions {
  std::string url;
  std::string scenario;
  std::uint32_t count = 0;
  std::uint32_t verifying = 0;
  double seconds = 0;
  double loss_percent = 0;  // In each direction.
  std::optional<std::string> saved_log;
  std::optional<std::string> secret;  // The accounts and their places follow from it. Absent: new ones.
};

/// Joins the bots, says "running" on standard error, and plays for the time given, on one thread.
/// An error means that nothing was tried; a run that goes wrong gives a report that says so.
[[nodiscard]] Result<Report> run_swarm(const SwarmOptions& options);

}  // namespace worldhold::app::bots
