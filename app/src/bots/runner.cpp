#include "runner.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace worldhold::app::bots {
namespace {

constexpr float arrived_m = 1.5F;
constexpr int blocked_ticks_max = 6;
/// In units a tick: under the slowest run at the highest tick rate.
constexpr int blocked_speed = 60;

}  // namespace

Input Runner::next(const Body& body) {
  if (!start_) {
    start_ = body.feet;
    look_.yaw = static_cast<std::uint16_t>(random_.next());
  }
  const Point at{static_cast<float>(body.feet.x - start_->x) / units_per_metre,
                 static_cast<float>(body.feet.z - start_->z) / units_per_metre};
  const auto distance = [&] {
    return std::sqrt((target_.x - at.x) * (target_.x - at.x) + (target_.z - at.z) * (target_.z - at.z));
  };
  blocked_ticks_ = std::abs(body.velocity.x) + std::abs(body.velocity.z) < blocked_speed ? blocked_ticks_ + 1 : 0;
  if (distance() < arrived_m || blocked_ticks_ > blocked_ticks_max) {
    const auto across = [this] { return (static_cast<float>(random_.below(1024)) / 1024 - 0.5F) * side_; };
    target_ = {middle_.x + across(), middle_.z + across()};
    stick_ = static_cast<float>(random_.between(98, 127));
    blocked_ticks_ = 0;
  }

  turning_ = std::clamp(turning_ + random_.between(-200, 200), -900, 900);
  look_.yaw = static_cast<std::uint16_t>(look_.yaw + turning_);
  look_.pitch = static_cast<std::int16_t>(std::clamp(look_.pitch + random_.between(-400, 400), -6000, 6000));
  const float yaw = static_cast<float>(look_.yaw) * std::numbers::pi_v<float> / 32768;
  const float scale = stick_ / std::max(distance(), arrived_m);
  const Point wish{(target_.x - at.x) * scale, (target_.z - at.z) * scale};
  return {.forward = static_cast<std::int8_t>(-wish.x * std::sin(yaw) - wish.z * std::cos(yaw)),
          .right = static_cast<std::int8_t>(wish.x * std::cos(yaw) - wish.z * std::sin(yaw)),
          .buttons = static_cast<std::uint8_t>(blocked_ticks_ > 1 ? buttons::jump : 0),
          .look = look_};
}

}  // namespace worldhold::app::bots
