#pragma once

#include <cstdint>

namespace worldhold::bench {

struct LiveOptions {
  std::uint32_t players = 0;
  bool websocket = false;
  /// So many further clients stop reading, half of them on each transport, but go on sending.
  std::uint32_t stalled = 0;
  bool stall = false;  // False: those play as the rest do.
  double seconds = 0;
};

struct LiveResult {
  double seconds_to_ground = 0;  // From the first request until the last player stands on the ground.
  double cpu_seconds_a_player_tick = 0, tick_interval_p99_seconds = 0;
};

/// A new world on the real server's threads and clock, in a process of its own.
LiveResult run_live(const LiveOptions& options);

}  // namespace worldhold::bench
