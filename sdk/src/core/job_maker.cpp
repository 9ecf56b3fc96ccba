#include <algorithm>

#include "job_maker.hpp"
#include "mesh_job.hpp"
#include "worldhold/mesh/mesher.hpp"

namespace worldhold::sdk {
namespace {

constexpr std::size_t columns_kept_max = 16'384;

}  // namespace

void JobMaker::start(const TerrainSettings& terrain) {
  smooth_ = terrain.kind == TerrainKind::smooth;
  terrain_ = world_.generator() ? to_bytes(terrain) : Buffer();
  cover_.clear();
  heights_.clear();
  take_materials();
}

bool JobMaker::take_materials() {
  std::vector<std::uint8_t> opacities = opacities_of(world_.materials());
  // The mesher takes the rest to be opaque, so a new solid material changes no job.
  while (!opacities.empty() && opacities.back() == UINT8_MAX) opacities.pop_back();
  return std::exchange(opacities_, opacities) != opacities;
}

bool JobMaker::buried(ChunkPos pos) {
  if (!world_.generator()) return false;
  if (cover_.size() > columns_kept_max) cover_.clear();
  const auto [cover, is_new] = cover_.try_emplace({pos.x, 0, pos.z}, INT32_MAX);
  if (is_new) {
    GridBox<4>{{0, 0, 0}, {2, 0, 2}}.for_each([&, &lowest = cover.value()](GridPos<4> step) {
      const VoxelPos at = origin_of(pos) + origin_of(step);
      const std::int32_t surface = world_.generator()->surface_height(at.x, at.z);
      // At sea level the surface may be water, with its bed far below.
      lowest = std::min(lowest, surface - (surface > 0 ? chunk_side / 2 : 3 * chunk_side / 2));
    });
  }
  if (voxels_of(pos).max.y >= cover->second) return false;
  bool touched = false;
  BorderedChunk::parts.for_each([&](ChunkPos offset) { touched |= world_.overlays().find(pos + offset) != nullptr; });
  return !touched;
}

bool JobMaker::blank(ChunkPos pos) const {
  const Chunk* overlay = world_.overlays().find(pos);
  std::optional<MaterialId> material = overlay != nullptr ? overlay->uniform() : as_generated;
  if (material == as_generated) material = world_.generator() ? world_.generator()->uniform(pos) : materials::air;
  const auto& edits = world_.predicted();
  return material == materials::air &&
         std::none_of(edits.begin(), edits.end(), [pos](const auto& edit) { return chunk_of(edit.pos) == pos; });
}

Bytes JobMaker::overlay_around(ChunkPos pos) {
  bool any = !world_.predicted().empty();
  BorderedChunk::parts.for_each([&](ChunkPos offset) { any |= world_.overlays().find(pos + offset) != nullptr; });
  if (!any) return {};
  ++work;
  if (!overlay_) overlay_ = std::make_unique<BorderedChunk>();
  const auto overlay_at = [this](ChunkPos at) { return world_.overlays().find(at); };
  overlay_->assemble(pos, overlay_at, as_generated);
  auto& voxels = overlay_->voxels;
  constexpr VoxelBox bordered{{-1, -1, -1}, {chunk_side, chunk_side, chunk_side}};
  for (const protocol::Edit& edit : world_.predicted()) {
    const VoxelPos local = edit.pos - origin_of(pos);
    if (bordered.contains(local)) voxels[BorderedChunk::index_of(local)] = edit.material;
  }
  MaterialId common_bits = as_generated;
  for (const MaterialId voxel : voxels) common_bits &= voxel;
  return common_bits == as_generated ? Bytes() : Bytes(reinterpret_cast<const std::uint8_t*>(&voxels), sizeof voxels);
}

bool JobMaker::blank(NodePos node) {
  client::Horizon& horizon = world_.horizon();
  if (!horizon.voxels(node).empty()) return false;
  if (heights_.size() > columns_kept_max) heights_.clear();
  const auto [heights, is_new] = heights_.try_emplace({node.level, {node.at.x, 0, node.at.z}});
  if (is_new) heights.value() = (++work, world_.generator()->heights(node));
  if (node.voxels().min.y >= heights->second.high) return true;
  // A pit beside it may lay its side bare.
  const auto is_dug = [&](VoxelPos step) { return horizon.has_edits(node.beside(step)); };
  return node.voxels().max.y < heights->second.low &&
         std::none_of(std::begin(side_steps), std::end(side_steps), is_dug);
}

Buffer JobMaker::job_for(NodePos node) {
  // In a smooth world a chunk of air still draws the ground that begins just past its upper sides.
  if (node.level > 0 ? blank(node) : blank(node.at) && !(smooth_ && !overlay_around(node.at).empty())) return {};
  return to_bytes(MeshJob{node, smooth_, terrain_, opacities_,
                          node.level > 0 ? world_.horizon().voxels(node) : overlay_around(node.at)});
}

}  // namespace worldhold::sdk
