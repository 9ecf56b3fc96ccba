#pragma once

#include <memory>
#include <string>

#include "gateway.hpp"
#include "worldhold/world/world.hpp"

namespace worldhold::server {

struct EdgeReport {
  edge::EdgeCounts counts;
  Traffic traffic;
  int shedding = 0;
};

/// What /metrics and /healthz report. Any thread may call it.
class Metrics {
 public:
  Metrics();
  ~Metrics();

  void record_tick(Instant start, Instant end);
  void record_edge_tick(std::size_t edge, Instant start, Instant end, std::size_t frames, const EdgeReport& report);

  /// Adds a point to the charts. Call it once a second.
  void sample(const WorldStatus& world);
  /// The last ten minutes, as JSON.
  std::string charts() const;

  /// How long the simulation or an edge, whichever is worst, has gone without finishing a tick.
  Duration stalled_for(Instant now) const;
  /// In Prometheus's text format.
  std::string render(const WorldStatus& world, const GameCosts& costs) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace worldhold::server
