#pragma once

#include <algorithm>
#include <optional>
#include "worldhold/base/time.hpp"

namespace worldhold::client {

/// Tells the server's time from the ticks of its states. The state that came quickest sets it.
class ServerClock {
 public:
  explicit ServerClock(std::uint32_t ticks_per_second = 20)
      : tick_time_(Duration(std::chrono::seconds(1)) / ticks_per_second) {}

  void heard(Tick tick, Instant now) {
    const Instant start = now - tick_time_ * tick;
    // It yields slowly to later ones, which follows a clock's drift, a longer route, and a server that has stalled.
    start_ = start_ ? std::min(start, *start_ + (start - *start_) / 64) : start;
    if (tick <= newest_) return;
    newest_ = tick;
    newest_at_ = now;
  }

  /// Since the server started; 0 before its first state. `round_trip` includes the wait for a tick at the server.
  double seconds(Instant now, Duration round_trip) const {
    if (!start_) return 0;
    return std::chrono::duration<double>(now - *start_ + std::max(round_trip - tick_time_ / 2, Duration{}) / 2).count();
  }

  /// The tick as of which the nearest entities are drawn, which glide one to two ticks behind the newest.
  Tick shown(Instant now) const { return newest_ - std::min<Tick>(newest_, now - newest_at_ < tick_time_ / 2 ? 2 : 1); }

 private:
  Duration tick_time_;
  std::optional<Instant> start_;
  Tick newest_ = 0;
  Instant newest_at_;
};

}  // namespace worldhold::client
