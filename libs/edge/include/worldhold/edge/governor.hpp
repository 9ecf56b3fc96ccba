#pragma once

#include <algorithm>
#include "worldhold/base/time.hpp"

namespace worldhold::edge {

/// Decides what an edge gives up when it cannot finish its ticks in time: first distant detail, and then newcomers.
class Governor {
 public:
  static constexpr int level_max = 3;

  /// Call it after each spell of work.
  void observe(Duration busy, Instant now) {
    if (since_ == Instant{}) since_ = now;
    busy_ += busy;
    if (now - since_ < std::chrono::seconds(1)) return;
    const auto percent = 100 * busy_ / (now - since_);
    since_ = now;
    busy_ = {};
    // Up at once and down slowly. Most of the cost is for each datagram, so a step down adds only about a twentieth.
    easy_seconds_ = percent < 85 ? easy_seconds_ + 1 : 0;
    crowded_ = level_ == level_max && percent > (crowded_ ? 85 : 92);
    if (percent > 92) level_ = std::min(level_ + 1, level_max);
    if (easy_seconds_ < 3) return;
    level_ = std::max(level_ - 1, 0);
    easy_seconds_ = 0;
  }

  /// For Edge::shed.
  int level() const { return level_; }
  /// For Commands::crowded.
  bool crowded() const { return crowded_; }

 private:
  Instant since_;
  Duration busy_{};
  int level_ = 0, easy_seconds_ = 0;
  bool crowded_ = false;
};

}  // namespace worldhold::edge
