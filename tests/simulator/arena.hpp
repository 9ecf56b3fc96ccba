#pragma once

#include <gmock/gmock.h>
#include "simulator.hpp"
#include "worldhold/sim/scene.hpp"

namespace worldhold::simulator {

using namespace std::chrono_literals;

inline constexpr const char* arena_types = R"(
  define.player({ stamina = { max = 100, initial = 100, scope = "owner" } })
  define.entity("tank", { width = 3, height = 2, fields = {
    firing = {}, fuel = { max = 50, step = 0.5, scope = "owner" }, plan = { max = 1000, scope = "server" } } })
  define.entity("turret", { width = 0.5, height = 0.5 })
  define.entity("airship", { range = 2000, importance = 8 })
  define.entity("pebble", { range = 10, importance = 0.25 })
  define.entity("walker", { physics = "walking", client_paths = true })
)";
enum : TypeId { tank = 1, turret, airship, pebble, walker };

/// Flat land with the types above, and whatever further rules a test brings.
class Arena : public Simulator {
 public:
  explicit Arena(std::uint64_t seed = 1, const Settings& settings = flat(), const std::string& rules = "",
                 std::filesystem::path record = {}, Cluster cluster = {{}, false})
      : Simulator(seed, settings, arena_types + rules, std::move(record), std::move(cluster)) {}

  static Settings flat() { return {.terrain = {.kind = TerrainKind::flat}, .terrain_view_metres = 128}; }
  /// So many metres from the spawn.
  Position at(double x, double y, double z) {
    const auto units = [](double metres) { return static_cast<std::int64_t>(metres * units_per_metre); };
    return standing_in(world().spawn()) + Position{units(x), units(y), units(z)};
  }
  void run(const Script& script, Handle actor = {}) { testing::must(world().run(script, actor)); }
  Handle spawn(TypeId type, Position feet, Handle owner = {}) {
    Handle made{};
    run([&](Scene& scene) { made = scene.spawn(type, feet); }, owner);
    return made;
  }
  EntityInfo info(Handle entity) {
    std::optional<EntityInfo> found;
    run([&](Scene& scene) { found = scene.entity(entity); });
    return found.value();
  }
};

inline std::vector<EntityId> seen_by(const Player& player, std::optional<TypeId> type = {}) {
  std::vector<EntityId> ids;
  player.client.entities().for_each([&](EntityId id, const client::Entity& entity) {
    if (type.value_or(entity.type()) == entity.type()) ids.push_back(id);
  });
  return ids;
}

/// From where the player draws it, once it has come to rest.
inline double error_of(const Player& player, EntityId id, const Position& truth) {
  const client::EntityView& view = player.client.entities();
  const client::DrawnPose pose = view.drawn_at(*view.find(id), Instant(1000h));
  const auto metres = [](std::int64_t units) { return static_cast<double>(units) / units_per_metre; };
  return std::hypot(pose.x - metres(truth.x), pose.y - metres(truth.y), pose.z - metres(truth.z));
}

}  // namespace worldhold::simulator
