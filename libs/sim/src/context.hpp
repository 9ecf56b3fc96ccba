#pragma once

#include <algorithm>

#include "worldhold/sim/simulation.hpp"

namespace worldhold::sim {

/// What all parts of one simulation share.
struct Context {
  Tick ticks_in(std::uint32_t seconds) const { return seconds * options.motion.ticks_per_second; }
  /// The record that the transactions of this moment go into.
  JournalPosition open_record() const { return last_record + 1; }

  const SimulationOptions options;
  MaterialTable materials;
  JournalPosition last_record = 0;
  Tick tick = 0;
  Progress progress;
  Outbox outbox;
  Frame news;  // For the next frame.
};

/// A token bucket, full at first.
class Allowance {
 public:
  bool take(const Context& context, std::uint32_t per_second, std::uint32_t burst) {
    const std::uint64_t cost = context.ticks_in(1);
    used_ -= std::min(used_, std::uint64_t{context.tick - counted_} * per_second);
    counted_ = context.tick;
    if (used_ + cost > burst * cost) return false;
    used_ += cost;
    return true;
  }

 private:
  std::uint64_t used_ = 0;
  Tick counted_ = 0;
};

}  // namespace worldhold::sim
