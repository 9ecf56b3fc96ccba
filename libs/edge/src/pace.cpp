#include "pace.hpp"
#include <utility>

namespace worldhold::edge {
namespace {

/// The client's own state and four neighbours.
constexpr std::int32_t pace_least = 100;
constexpr std::uint8_t rounds_in_span = 12;

}  // namespace

void Pace::update(Tick tick, Tick lag, Tick ticks_per_second, std::int32_t ample) {
  if (started_ == 0) {
    // Until something is acked, the lag says nothing of the link.
    if (acked_ == 0) return;
    base_lag_ = last_lag_ = lag;
    return start_round(tick);
  }
  least_lag_ = std::min(least_lag_, lag);
  unrest_ += std::max(lag, last_lag_) - std::min(lag, last_lag_);
  last_lag_ = lag;
  const Tick ticks = tick - started_;
  if (ticks < ticks_per_second / 2) return;
  // However full a link is, something gets through. This is an outage, or a client that has stalled.
  if (acked_ == 0) return start_round(tick);

  const auto delivered = static_cast<std::int32_t>(std::min<std::uint32_t>(acked_ / ticks, unlimited));
  // A queue grows smoothly, whereas jitter and loss make the lag jump about.
  const Tick slack = std::max<Tick>(ticks_per_second / 20, 1) + std::min(3 * unrest_ / ticks, ticks_per_second / 4);
  const bool is_queued = least_lag_ > base_lag_ + slack;
  const bool loses_most = lost_ > acked_;
  if (rate_after_draining_ != 0) {
    rate_ = std::exchange(rate_after_draining_, 0);
  } else if (is_queued || (loses_most && lost_most_)) {
    const std::int32_t capacity = std::max(delivered, std::min(rate_, ample) / 4);
    calm_rounds_ = 0;
    rate_after_draining_ = std::max(capacity * 7 / 8, pace_least);
    // A queue that was left standing would in time pass for the link's own delay.
    const auto queued = static_cast<std::int32_t>(std::min(lag - std::min(lag, base_lag_) + 1, ticks));
    rate_ = std::max({capacity - capacity * queued / static_cast<std::int32_t>(ticks), capacity / 3, pace_least});
  } else if (rate_ < 2 * ample || delivered > rate_ / 2) {
    // Gently at first, since the link was full at about this rate, and a queue takes a while to show.
    calm_rounds_ = std::min<std::uint8_t>(calm_rounds_ + 1, 32);
    rate_ = std::min(rate_ + rate_ * calm_rounds_ / 160 + 1, unlimited);
  }

  lost_most_ = loses_most;
  loss_permille_ =
      static_cast<std::uint16_t>((15 * loss_permille_ + std::uint64_t{1000} * lost_ / (lost_ + acked_)) / 16);
  base_lag_ = std::min(base_lag_, least_lag_);
  next_base_lag_ = std::min(next_base_lag_, least_lag_);
  if (++rounds_ == rounds_in_span) {
    rounds_ = 0;
    base_lag_ = std::exchange(next_base_lag_, never);
  }
  start_round(tick);
}

void Pace::start_round(Tick tick) {
  started_ = tick;
  least_lag_ = never;
  acked_ = lost_ = unrest_ = 0;
}

}  // namespace worldhold::edge
