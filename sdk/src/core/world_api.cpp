// The C functions for voxels, edits, the chunk cache and mesh jobs.
#include <cmath>

#include "handle.hpp"
#include "worldhold/motion/ground.hpp"
#include "worldhold/voxel/raycast.hpp"

using namespace worldhold;

namespace {

static_assert(WH_AIR == int{materials::air} && WH_CHUNK_SIDE == chunk_side && WH_CHUNK_VOLUME == chunk_volume);
static_assert(ray_unit_bits == unit_bits);

constexpr uint32_t view_max_m = 1024;
/// The server measures reach from where it has the player, which may be a stride behind.
constexpr std::int32_t reach_margin = units_per_metre;

Ray line_of_sight(const sdk::Metres& feet, Look look, std::int32_t reach) {
  const auto units = [](double metres) { return static_cast<std::int64_t>(std::llround(metres * units_per_metre)); };
  const auto scaled = [](double part) { return static_cast<std::int32_t>(part * (1 << 20)); };
  const double yaw = look.yaw * sdk::radians_per_look_step;
  const double pitch = look.pitch * sdk::radians_per_look_step;
  return {{units(feet[0]), units(feet[1]) + eye_height, units(feet[2])},
          {scaled(-std::sin(yaw) * std::cos(pitch)), scaled(std::sin(pitch)), scaled(-std::cos(yaw) * std::cos(pitch))},
          reach};
}

}  // namespace

bool wh_get_material(wh_client* client, uint32_t id, wh_material* material) {
  const MaterialTable& table = client->core().world().materials();
  if (id >= table.size()) return false;
  const auto& [name, traits] = table[static_cast<MaterialId>(id)];
  *material = {name.c_str(), traits.rgb, traits.opacity, traits.solid, traits.liquid};
  return true;
}

int32_t wh_voxel(wh_client* client, int32_t x, int32_t y, int32_t z) {
  const auto material = client->core().world().voxel({x, y, z});
  return material ? client->core().world().materials().material_of(*material) : -1;
}

const uint16_t* wh_chunk(wh_client* client, int32_t x, int32_t y, int32_t z) {
  if (!client->chunk) client->chunk = std::make_unique<DenseChunk>();
  if (!client->core().world().compose({x, y, z}, *client->chunk)) return nullptr;
  if (client->core().welcome() && client->core().welcome()->motion.smooth) keep_materials_only(*client->chunk);
  return client->chunk->data();
}

bool wh_land_complete(wh_client* client) { return client->core().land_complete(); }

bool wh_aim(wh_client* client, wh_target* target) {
  client::Client& core = client->core();
  const auto feet = client->session.viewpoint().feet_at(wh_client::now());
  if (!feet || core.body() == nullptr) return false;
  const std::int32_t reach = core.welcome()->reach_m * units_per_metre;
  std::optional<MaterialId> material;
  const Ray sight = line_of_sight(*feet, client->session.look(), std::max(reach - reach_margin, reach / 2));
  const MaterialTable& table = core.world().materials();
  auto hit = cast_ray(sight, [&](VoxelPos pos) {
    material = core.world().voxel(pos);
    if (!material) return true;
    const MaterialTraits traits = table.traits(*material);
    return table.density(*material) == 0 && (traits.solid || (traits.opacity > 0 && !traits.liquid));
  });
  const auto ground = core.welcome()->motion.smooth ? cast_at_ground(sight, core.world()) : std::nullopt;
  const bool is_ground = ground && (!hit || ground->hit.distance < hit->distance);
  if (is_ground) material = core.world().voxel((hit = ground->hit)->voxel);
  if (!hit || !material) return false;
  const VoxelPos beside = hit->voxel + hit->normal;
  const auto along = [&](int axis) {
    return (static_cast<double>(sight.origin[axis]) + std::ldexp(sight.direction[axis], -20) * hit->distance) /
           units_per_metre;
  };
  *target = {sdk::to_c(hit->voxel),
             sdk::to_c(beside),
             table.material_of(*material),
             !voxels_of(core.body()->feet).contains(beside),
             is_ground,
             along(0),
             along(1),
             along(2)};
  return true;
}

uint32_t wh_sculpt(wh_client* client, const wh_brush* brush) {
  const auto narrowed = [](uint32_t value) { return static_cast<std::uint8_t>(std::min<uint32_t>(value, UINT8_MAX)); };
  const auto request =
      client->core().sculpt(brush_at(Brush::Shape{narrowed(brush->shape)}, Brush::Mode{narrowed(brush->mode)},
                                     {brush->x, brush->y, brush->z}, brush->radius, narrowed(brush->material)));
  return client->check(request) ? *request : 0;
}

uint32_t wh_edit(wh_client* client, int32_t x, int32_t y, int32_t z, uint32_t material) {
  const auto id = static_cast<MaterialId>(std::min<uint32_t>(material, as_generated));
  const auto request = client->core().edit({x, y, z}, id);
  return client->check(request) ? *request : 0;
}

const uint8_t* wh_save_chunk(wh_client* client, int32_t x, int32_t y, int32_t z, size_t* size) {
  const client::Overlays& overlays = client->core().world().overlays();
  const ChunkPos pos{x, y, z};
  const ChunkVersion version = overlays.version(pos);
  const bool is_new = version.count != 0 && std::exchange(client->cached_versions[pos], version) != version;
  client->saved_chunk = is_new ? overlays.save(pos) : Buffer();
  *size = client->saved_chunk.size();
  return *size == 0 ? nullptr : client->saved_chunk.data();
}

void wh_restore_chunk(wh_client* client, int32_t x, int32_t y, int32_t z, const uint8_t* data, size_t size) {
  const auto record = parse_record({data, size});
  if (!record) return;
  client->cached_versions[{x, y, z}] = record->version;
  client->core().world().overlays().restore({x, y, z}, {data, size});
}

bool wh_next_mesh_job(wh_client* client, uint32_t view_m, wh_mesh_job* job) {
  const Body* body = client->core().body();
  if (body == nullptr || client->session.state() != WH_PLAYING) return false;
  const auto view = static_cast<std::int32_t>(std::min(view_m, view_max_m));
  const auto* next = client->session.meshes().next(view);
  if (next != nullptr)
    *job = {sdk::to_c(next->node.at), next->data.data(), next->data.size(), next->node.level, next->more};
  return next != nullptr;
}

void wh_set_horizon(wh_client* client, uint32_t metres) {
  client->session.meshes().set_horizon(static_cast<std::int32_t>(std::min(metres, horizon_metres_max)));
}

uint32_t wh_meshed_m(wh_client* client) { return static_cast<uint32_t>(client->session.meshes().meshed_m()); }
