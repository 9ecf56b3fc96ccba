#include "viewpoint.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace worldhold::sdk {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr Seconds lag_half_life{0.05};
/// Anything longer is a teleport, and is shown as one.
constexpr double lag_max_m = 4;

Metres metres_between(const Position& from, const Position& to) {
  const auto metres = [](std::int64_t units) { return static_cast<double>(units) / units_per_metre; };
  return {metres(to.x - from.x), metres(to.y - from.y), metres(to.z - from.z)};
}

}  // namespace

void Viewpoint::stepped(const Body& body, Instant start, Duration length) {
  stride_ = metres_between(body_.value_or(body).feet, body.feet);
  const bool climbed = stride_[1] > 0 && body.velocity.y <= 0;
  if (climbed) add_lag({0, std::exchange(stride_[1], 0), 0}, start);
  body_ = body;
  start_ = start;
  length_ = length;
}

void Viewpoint::corrected(const Body& body, Instant now) {
  if (body_ && body_->feet != body.feet) add_lag(metres_between(body_->feet, body.feet), now);
  body_ = body;
}

double Viewpoint::lag_left(Instant now) const {
  return std::exp2(-std::max(0.0, Seconds(now - lag_since_) / lag_half_life));
}

void Viewpoint::add_lag(const Metres& jump, Instant now) {
  const double left = lag_left(now);
  for (std::size_t axis = 0; axis < lag_.size(); ++axis) lag_[axis] = lag_[axis] * left + jump[axis];
  if (std::hypot(lag_[0], lag_[1], lag_[2]) > lag_max_m) lag_ = {};
  lag_since_ = now;
}

std::optional<Metres> Viewpoint::feet_at(Instant now) const {
  if (!body_) return std::nullopt;
  const double stride_left = std::clamp(1 - Seconds(now - start_) / length_, 0.0, 1.0);
  const double left = lag_left(now);
  Metres feet = metres_between({}, body_->feet);
  for (std::size_t axis = 0; axis < feet.size(); ++axis) feet[axis] -= stride_[axis] * stride_left + lag_[axis] * left;
  return feet;
}

}  // namespace worldhold::sdk
