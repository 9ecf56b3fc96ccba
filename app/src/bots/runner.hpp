#pragma once

#include <optional>

#include "worldhold/base/random.hpp"
#include "worldhold/motion/body.hpp"

namespace worldhold::app::bots {

/// Runs between random points of a square at 4.3 to 5.6 m/s, looking around, and jumps at what blocks it.
class Runner {
 public:
  /// The square's middle lies at (x, z) metres from where the bot first stands.
  Runner(std::uint64_t seed, float x, float z, float side) : random_(seed), middle_{x, z}, side_(side) {}

  Input next(const Body& body);

 private:
  struct Point {
    float x = 0, z = 0;
  };

  Random random_;
  Point middle_;
  float side_;
  std::optional<Position> start_;
  Point target_;
  float stick_ = 0;
  int blocked_ticks_ = 0;
  Look look_;
  int turning_ = 0;
};

}  // namespace worldhold::app::bots
