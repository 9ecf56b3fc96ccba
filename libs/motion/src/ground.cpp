#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "slide.hpp"
#include "worldhold/motion/ground.hpp"

namespace worldhold {
namespace {

/// No longer part of a step can pass through ground.
constexpr std::int32_t part_max = units_per_metre / 2;

/// How far up or down a walker follows the ground in a stride of that length.
constexpr std::int32_t climb_in(std::int32_t length) { return length * 7 / 4 + 16; }

/// A body stands on a point, and is only as wide as its chest.
bool hits_ground_above_feet(const Position& feet, Probe& probe) {
  constexpr std::int64_t chest = units_per_metre * 3 / 2, side = body_half_width;
  constexpr Position points[] = {
      {0, body_height, 0}, {-side, chest, 0}, {side, chest, 0}, {0, chest, -side}, {0, chest, side}};
  return std::any_of(std::begin(points), std::end(points),
                     [&](const Position& point) { return probe.in_ground(feet + point); });
}

/// The lowest height above `inside`, and at most `free`, at which feet there are out of the ground.
std::int64_t surface_between(Position inside, std::int64_t free, Probe& probe) {
  while (free - inside.y > 1) {
    const Position middle{inside.x, inside.y + (free - inside.y) / 2, inside.z};
    (probe.in_ground(middle) ? inside.y : free) = middle.y;
  }
  return free;
}

/// False if the ground reaches higher than that, or a block is in the way.
bool lift_out(Position& feet, std::int32_t most, Probe& probe) {
  if (!probe.in_ground(feet)) return true;
  if (probe.in_ground(feet + Position{0, most, 0})) return false;
  return slide<y_axis>(feet, static_cast<std::int32_t>(surface_between(feet, feet.y + most, probe) - feet.y), probe);
}

/// True if it has come to stand on something.
bool lower(Position& feet, std::int32_t distance, Probe& probe) {
  const std::int64_t from = feet.y;
  const bool on_block = !slide<y_axis>(feet, -distance, probe);
  if (!probe.in_ground(feet)) return on_block;
  feet.y = surface_between(feet, from, probe);
  return true;
}

class GroundWalk {
 public:
  /// One whose head is in the ground already has to be able to get out.
  GroundWalk(Body& body, bool may_climb, Probe& probe)
      : body_(body), probe_(probe), may_climb_(may_climb), is_cramped_(hits_ground_above_feet(body.feet, probe)) {}

  template <const Axis& axis>
  void cross(std::int16_t& speed, std::int32_t length) {
    if (speed == 0 || length == 0) return;
    Position feet = body_.feet;
    auto left = static_cast<std::int16_t>(length);
    stride<axis>(feet, left, may_climb_, probe_);
    const bool is_free = lift_out(feet, climb_in(std::abs(length)), probe_) && has_room(feet);
    if (is_free) body_.feet = feet;
    if (!is_free || left == 0) speed = 0;
  }

  /// With `sticking`, it also goes that much further down to stay on the ground.
  void rise(std::int32_t length, std::int32_t sticking) {
    Position feet = body_.feet;
    if (length > 0) {
      const bool is_clear = slide<y_axis>(feet, length, probe_), is_free = has_room(feet) && !probe_.in_ground(feet);
      if (is_free) body_.feet = feet;
      if (!is_free || !is_clear) body_.velocity.y = 0;
    } else if (length < 0) {
      body_.on_ground = lower(feet, sticking - length, probe_);
      if (!body_.on_ground) feet.y += sticking;
      // Between two steep sides, the chest comes to rest first.
      has_room(feet) ? void(body_.feet = feet) : void(body_.on_ground = true);
      if (body_.on_ground) body_.velocity.y = 0;
    }
  }

 private:
  bool has_room(const Position& feet) { return is_cramped_ || !hits_ground_above_feet(feet, probe_); }

  Body& body_;
  Probe& probe_;
  bool may_climb_;
  const bool is_cramped_;
};

/// The voxel of ground that is nearest to a point on the surface, and the side on which the air is.
std::pair<VoxelPos, VoxelPos> ground_voxel_at(const Position& point, Probe& probe) {
  constexpr std::int64_t half = units_per_metre / 2;
  const VoxelPos low = voxel_of(point - Position{half, half, half});
  VoxelPos nearest = voxel_of(point);
  std::int64_t least = INT64_MAX;
  VoxelBox{low, low + VoxelPos{1, 1, 1}}.for_each([&](VoxelPos voxel) {
    const Position gap = standing_in(voxel) + Position{0, half, 0} - point;
    const std::int64_t distance = gap.x * gap.x + gap.y * gap.y + gap.z * gap.z;
    if (probe.density(voxel) >= density_inside && distance < least)
      std::tie(nearest, least) = std::pair(voxel, distance);
  });
  return {nearest, *std::min_element(std::begin(side_steps), std::end(side_steps), [&](VoxelPos a, VoxelPos b) {
            return probe.density(nearest + a) < probe.density(nearest + b);
          })};
}

}  // namespace

void move_over_ground(Body& body, bool may_climb, Probe& probe) {
  if (!lift_out(body.feet, part_max, probe)) {
    // Buried, it rises as it would through blocks.
    body = {.feet = kept_in_world(body.feet + Position{0, part_max, 0})};
    return;
  }
  const Velocity whole = body.velocity;
  const std::int32_t parts = std::max({std::abs(whole.x), std::abs(whole.y), std::abs(whole.z)}) / part_max + 1;
  const std::int32_t sticking =
      std::exchange(body.on_ground, false) ? std::min(climb_in(std::abs(whole.x) + std::abs(whole.z)), part_max) : 0;
  GroundWalk walk(body, may_climb, probe);
  for (std::int32_t part = 0; part < parts; ++part) {
    const auto share = [&](std::int32_t length) { return length * (part + 1) / parts - length * part / parts; };
    walk.cross<x_axis>(body.velocity.x, share(whole.x));
    walk.cross<z_axis>(body.velocity.z, share(whole.z));
    if (body.velocity.y != 0) walk.rise(share(whole.y), sticking);
  }
}

std::optional<GroundHit> cast_at_ground(const Ray& ray, CollisionSource& world) {
  constexpr std::int32_t pace = units_per_metre / 8;
  const auto [x, y, z] = ray.direction;
  const double length = std::sqrt(1.0 * x * x + 1.0 * y * y + 1.0 * z * z);
  if (length == 0) return std::nullopt;
  const auto point_at = [&](std::int32_t distance) {
    const auto along = [&](int axis) {
      return ray.origin[axis] + std::llround(ray.direction[axis] * (distance / length));
    };
    return Position{along(0), along(1), along(2)};
  };
  const auto is_inside = [&](std::int32_t distance) { return Probe(world).in_ground(point_at(distance)); };
  for (std::int32_t free = -pace, next = 0; next <= ray.reach; free = next, next += pace) {
    // No surface comes within half a voxel of one that has no density.
    if (Probe(world).density(voxel_of(point_at(next))) == 0) next += 2 * pace;
    if (next > ray.reach || !is_inside(next)) continue;
    while (next - free > 1) {
      const std::int32_t middle = (free + next + 1) >> 1;
      (middle >= 0 && is_inside(middle) ? next : free) = middle;
    }
    Probe probe(world);
    const auto [voxel, normal] = ground_voxel_at(point_at(next), probe);
    return GroundHit{{voxel, normal, next}, point_at(next)};
  }
  return std::nullopt;
}

}  // namespace worldhold
