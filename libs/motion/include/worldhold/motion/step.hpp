#pragma once

#include "worldhold/motion/body.hpp"
#include "worldhold/motion/collision.hpp"

namespace worldhold {

/// What the server tells its clients, so that they predict as it simulates.
struct MotionRules {
  std::uint8_t ticks_per_second = 20;
  bool flight = false;
  std::uint8_t flight_metres_per_second = 16;
  bool smooth = false;  // The land has densities.
  bool operator==(const MotionRules&) const = default;
};

/// An offset in the frame of a body that looks this way, in the world's frame.
Position turned_by(Look look, const Position& offset);

/// Walking, jumping, swimming and flying, for the server and for the client's prediction alike.
class Mover {
 public:
  /// The run's speed is in millimetres a second, up to 30,000.
  explicit Mover(MotionRules rules, std::int32_t run_speed = 5600);

  /// Moves a body by one tick. False, with the body unchanged, when a chunk that it needs is not here yet.
  /// A body walks up single steps and slopes of 60 degrees by itself, and one that is inside solid voxels rises until
  /// it is free.
  [[nodiscard]] bool step(Body& body, const Input& input, CollisionSource& world) const;

 private:
  Velocity steer(const Body& body, const Input& input, bool swimming) const;

  // Units a tick, or for gravity units a tick each tick.
  std::int32_t run_speed_, fly_speed_, swim_speed_, jump_speed_, fall_speed_max_, gravity_;
  // The share of the gap to the wanted velocity that one tick closes, in 256ths.
  std::int32_t ground_grip_, air_grip_;
  bool flight_, smooth_;
};

}  // namespace worldhold
