#pragma once

#include <algorithm>
#include "worldhold/protocol/lane.hpp"

namespace worldhold::edge {

/// Finds how many bytes a tick one client's link takes without building a queue. It goes by delay, since a radio loses
/// packets however little is sent; only heavy loss counts as congestion.
class Pace {
 public:
  static constexpr std::int32_t unlimited = 64 << 10;

  std::int32_t bytes_per_tick() const { return rate_; }
  bool limited() const { return rate_ < unlimited; }

  /// It loses over one in twenty, and not for want of room.
  bool is_lossy() const { return !limited() && loss_permille_ > 50; }

  void count(protocol::LaneSender::Progress progress) {
    acked_ += progress.bytes_acked;
    lost_ += progress.bytes_lost;
  }
  /// Call it once a tick. `lag` is how long the oldest datagram under way has been so, and `ample` what state may take.
  void update(Tick tick, Tick lag, Tick ticks_per_second, std::int32_t ample);

 private:
  static constexpr Tick never = UINT32_MAX / 2;

  void start_round(Tick tick);

  std::int32_t rate_ = unlimited, rate_after_draining_ = 0;
  // Of the half second that is running.
  Tick started_ = 0, least_lag_ = never, last_lag_ = 0, unrest_ = 0;
  std::uint32_t acked_ = 0, lost_ = 0;
  bool lost_most_ = false;
  std::uint16_t loss_permille_ = 0;
  // The link's own delay is the least of the last two spans, so that a longer route is accepted in time.
  Tick base_lag_ = never, next_base_lag_ = never;
  std::uint8_t rounds_ = 0, calm_rounds_ = 0;
};

}  // namespace worldhold::edge
