#pragma once

#include <array>
#include <optional>

#include "worldhold/base/time.hpp"
#include "worldhold/motion/body.hpp"

namespace worldhold::sdk {

using Metres = std::array<double, 3>;

inline constexpr double turn_radians = 6.283185307179586;
inline constexpr double radians_per_look_step = turn_radians / 65536;

/// Where to draw the player: between its last two ticks, with corrections and climbed steps eased in.
class Viewpoint {
 public:
  /// The body has made the tick that lasts from `start` for `length`.
  void stepped(const Body& body, Instant start, Duration length);
  /// The body may have been put elsewhere without a tick.
  void corrected(const Body& body, Instant now);

  /// Nothing before the first body.
  std::optional<Metres> feet_at(Instant now) const;

 private:
  double lag_left(Instant now) const;
  void add_lag(const Metres& jump, Instant now);

  std::optional<Body> body_;
  Metres stride_{};  // What the current tick moves the body by.
  Instant start_;
  Duration length_{1};
  Metres lag_{};  // How far the picture was behind at `lag_since_`.
  Instant lag_since_;
};

}  // namespace worldhold::sdk
