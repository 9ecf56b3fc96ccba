#pragma once

#include <memory>
#include <string>

#include "gateway.hpp"
#include "worldhold/world/world.hpp"

namespace worldhold::server {

/// What /metrics and /healthz report. Any thread may call it.
class Metrics {
 public:
  Metrics();
  ~Metrics();

  void record_tick(Instant start, Instant end);
  void record_edge_tick(Instant start, Instant end, std::size_t frames, const edge::EdgeCounts& counts,
                        const Traffic& traffic);

  /// How long the simulation or the edge, whichever is worse, has gone without finishing a tick.
  Duration stalled_for(Instant now) const;
  /// In Prometheus's text format.
  std::string render(const WorldStatus& world) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace worldhold::server
