#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include "worldhold/base/error.hpp"

namespace worldhold::app {

struct DevCluster {
  std::optional<std::string> folder, game;
  std::int64_t nodes = 0, first_port = 0;
};

/// Runs PostgreSQL, NATS and some servers on this machine until it is interrupted.
[[nodiscard]] Result<void> run_dev_cluster(const DevCluster& options);

}  // namespace worldhold::app
