#include "worldhold/motion/step.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "probe.hpp"
#include "slide.hpp"

namespace worldhold {
namespace {

constexpr int sine_bits = 14;
constexpr int directions = 1024;
constexpr std::int32_t stick_max = 127;

// Made by the compiler, so that no platform's sine function has a say.
constexpr auto sines = [] {
  std::array<std::int16_t, directions> table{};
  for (int i = 0; i < directions / 2; ++i) {
    const double angle = 6.283185307179586 * i / directions;
    double sum = 0;
    double term = angle;
    for (int n = 1; n < 40; n += 2) {
      sum += term;
      term *= -angle * angle / ((n + 1) * (n + 2));
    }
    table[i] = static_cast<std::int16_t>(static_cast<int>(sum * (2 << sine_bits) + 1) / 2);
    table[i + directions / 2] = static_cast<std::int16_t>(-table[i]);
  }
  return table;
}();

/// At least stick_max, so that a diagonal is no faster than a straight run.
std::int32_t stick_length(std::int32_t forward, std::int32_t right) {
  const std::int32_t squared = forward * forward + right * right;
  std::int32_t length = stick_max;
  while (length * length < squared) ++length;
  return length;
}

std::int16_t approach(std::int32_t from, std::int32_t to, std::int32_t grip) {
  return static_cast<std::int16_t>(to - (to - from) * (256 - grip) / 256);
}

}  // namespace

Position turned_by(Look look, const Position& offset) {
  const int direction = look.yaw / (65536 / directions);
  const std::int64_t sine = sines[direction];
  const std::int64_t cosine = sines[(direction + directions / 4) % directions];
  return {(offset.x * cosine + offset.z * sine) >> sine_bits, offset.y,
          (offset.z * cosine - offset.x * sine) >> sine_bits};
}

Mover::Mover(MotionRules rules, std::int32_t run_speed) : flight_(rules.flight), smooth_(rules.smooth) {
  const std::int32_t rate = rules.ticks_per_second;
  const auto per_tick = [rate](std::int32_t millimetres) { return millimetres * units_per_metre / (1000 * rate); };
  run_speed_ = per_tick(run_speed);
  fly_speed_ = per_tick(rules.flight_metres_per_second * 1000);
  swim_speed_ = per_tick(std::min(run_speed, 3500));
  fall_speed_max_ = per_tick(50000);
  gravity_ = (per_tick(28000) + rate / 2) / rate;
  jump_speed_ = per_tick(8500) - gravity_ / 2;
  ground_grip_ = 256 * 24 / (rate + 24);
  air_grip_ = 256 * 6 / (rate + 6);
}

Velocity Mover::steer(const Body& body, const Input& input, bool swimming) const {
  const bool flying = flight_ && (input.buttons & buttons::fly) != 0;
  const int lift = ((input.buttons & buttons::jump) != 0) - ((input.buttons & buttons::sink) != 0);
  const std::int64_t speed = flying ? fly_speed_ : swimming ? swim_speed_ : run_speed_;
  const std::int32_t grip = body.on_ground ? ground_grip_ : air_grip_;

  const int direction = input.look.yaw / (65536 / directions);
  const std::int32_t sine = sines[direction];
  const std::int32_t cosine = sines[(direction + directions / 4) % directions];
  const std::int64_t scale = std::int64_t{stick_length(input.forward, input.right)} << sine_bits;
  const auto wanted_x = static_cast<std::int32_t>((input.right * cosine - input.forward * sine) * speed / scale);
  const auto wanted_z = static_cast<std::int32_t>((-input.right * sine - input.forward * cosine) * speed / scale);

  Velocity next{approach(body.velocity.x, wanted_x, grip), 0, approach(body.velocity.z, wanted_z, grip)};
  if (flying) {
    next.y = approach(body.velocity.y, lift * fly_speed_ / 2, ground_grip_);
  } else if (swimming) {
    // Left alone, a body floats up.
    next.y = approach(body.velocity.y, lift == 0 ? swim_speed_ / 3 : lift * swim_speed_, air_grip_);
  } else if (body.on_ground && lift > 0) {
    next.y = static_cast<std::int16_t>(jump_speed_);
  } else {
    next.y = static_cast<std::int16_t>(std::max(body.velocity.y - gravity_, -fall_speed_max_));
  }
  return next;
}

bool Mover::step(Body& body, const Input& input, CollisionSource& world) const {
  if (body.carried) return true;
  Probe probe(world);
  Body next = body;
  const VoxelBox touched = voxels_of(body.feet);
  if (probe.any_solid(touched)) {
    next = {.feet = body.feet};
    if (touched.max.y + 1 < world_limit) next.feet.y += rise_to_next_voxel(body.feet);
  } else {
    const bool swimming = probe.liquid(voxel_of({body.feet.x, body.feet.y + body_height / 2, body.feet.z}));
    next.velocity = steer(body, input, swimming);
    bool may_climb = body.on_ground || probe.liquid(voxel_of(body.feet));
    if (smooth_) {
      move_over_ground(next, may_climb, probe);
    } else {
      stride<x_axis>(next.feet, next.velocity.x, may_climb, probe);
      stride<z_axis>(next.feet, next.velocity.z, may_climb, probe);
      const bool stopped = !slide<y_axis>(next.feet, next.velocity.y, probe);
      next.on_ground = stopped && next.velocity.y < 0;
      if (stopped) next.velocity.y = 0;
    }
  }
  if (probe.met_missing_chunk()) return false;
  body = next;
  return true;
}

}  // namespace worldhold
