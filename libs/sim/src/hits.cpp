#include "hits.hpp"
#include <cmath>
#include "worldhold/motion/ground.hpp"
#include "worldhold/voxel/raycast.hpp"

namespace worldhold::sim {
namespace {

/// An entity that has gone further since the shooter saw it is missed.
constexpr std::int64_t rewind_travel_max = 24 * units_per_metre;

Position along(const Shot& shot, double metres) {
  const auto units = [metres](double share) { return std::llround(share * metres * units_per_metre); };
  return shot.from + Position{units(shot.direction.x), units(shot.direction.y), units(shot.direction.z)};
}

std::optional<double> metres_to(const Shot& shot, const Position& feet, const EntityType& type) {
  const Position gap = feet - shot.from;
  double enter = 0, leave = shot.metres;
  const auto clip = [&](double direction, std::int64_t units, double below, double above) {
    const double at = static_cast<double>(units) / units_per_metre;
    if (direction == 0) return at - below <= 0 && at + above >= 0;
    const auto [first, last] = std::minmax({(at - below) / direction, (at + above) / direction});
    enter = std::max(enter, first);
    leave = std::min(leave, last);
    return enter <= leave;
  };
  const double half = type.width_m / 2;
  const bool hits = clip(shot.direction.x, gap.x, half, half) && clip(shot.direction.z, gap.z, half, half) &&
                    clip(shot.direction.y, gap.y, 0, type.height_m);
  return hits ? std::optional(enter) : std::nullopt;
}

}  // namespace

std::optional<Hit> first_hit(const Shot& shot, Land& land, Population& population, const Trails& trails,
                             bool& missing) {
  const auto fine = [](double share) { return static_cast<std::int32_t>(share * (1 << 20)); };
  const Ray ray{{shot.from.x, shot.from.y, shot.from.z},
                {fine(shot.direction.x), fine(shot.direction.y), fine(shot.direction.z)},
                static_cast<std::int32_t>(shot.metres * units_per_metre)};
  // It goes on past a missing chunk, so that all of them are sent for at once.
  bool near_ground = false;
  auto wall = cast_ray(ray, [&](VoxelPos pos) {
    const CollisionChunk* chunk = land.collision(chunk_of(pos));
    missing |= chunk == nullptr;
    near_ground |= chunk != nullptr && chunk->density(index_in_chunk(pos)) != 0;
    return chunk != nullptr &&
           (chunk->is_block(index_in_chunk(pos)) || chunk->density(index_in_chunk(pos)) == density_max);
  });
  if (const auto ground = near_ground ? cast_at_ground(ray, land) : std::nullopt;
      ground && (!wall || ground->hit.distance < wall->distance))
    wall = ground->hit;
  std::optional<Hit> hit;
  if (wall)
    hit = {
        .voxel = wall->voxel, .normal = wall->normal, .metres = static_cast<double>(wall->distance) / units_per_metre};

  const EntityId* shooter = population.find(shot.shooter);
  const auto consider = [&](EntityId id) {
    const EntityKind& kind = population.kind_of(id);
    if (kind.physics == Physics::projectile || kind.type.width_m == 0) return;
    const auto metres =
        metres_to(shot, shot.as_of != 0 && trails.has(id) ? trails.at(id, shot.as_of) : population.state(id).body.feet,
                  kind.type);
    // A player looks past whoever stands on the same spot.
    if (!metres || (hit && hit->metres <= *metres) || (metres == 0 && shot.as_of != 0)) return;
    if (shooter != nullptr && population.root_of(id) == population.root_of(*shooter)) return;
    if (shot.as_of == 0 || !population.hides(id, shot.shooter))
      hit = {.entity = population[id].handle, .metres = *metres};
  };
  const Position end = along(shot, hit ? hit->metres : shot.metres);
  for (const ColumnIndex* index : {&population.players, &population.things}) {
    index->around(shot.from, end, population.half_width_max() + (shot.as_of != 0 ? rewind_travel_max : 0), consider);
  }
  if (hit) hit->at = along(shot, hit->metres);
  return hit;
}

}  // namespace worldhold::sim
