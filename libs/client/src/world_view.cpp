#include "worldhold/client/world_view.hpp"

#include <algorithm>

namespace worldhold::client {
namespace {
constexpr std::size_t composed_kept = 64;
}

Result<void> WorldView::start(const TerrainSettings& terrain) {
  // A crash can take back materials that this client had heard of.
  materials_ = MaterialTable();
  composed_.clear();
  if (thin_) return {};
  auto generator = Generator::create(terrain);
  if (!generator) return fail(generator.error());
  overlays_.land = *generator;
  return {};
}

void WorldView::apply(const protocol::Materials& materials) {
  std::size_t id = materials.first;
  for (const Material& material : materials.materials) {
    if (id < materials_.size()) {
      materials_.set_traits(static_cast<MaterialId>(id), material.traits);
    } else if (id > materials_.size() || !materials_.add(material)) {
      break;
    }
    ++id;
  }
  composed_.clear();
}

void WorldView::predict(const protocol::Edit& edit) {
  predicted_.push_back(edit);
  mark_changed(chunk_of(edit.pos));
}

std::optional<protocol::Edit> WorldView::settle(std::uint32_t request) {
  const auto found = std::find_if(predicted_.begin(), predicted_.end(),
                                  [request](const protocol::Edit& edit) { return edit.request == request; });
  if (found == predicted_.end()) return std::nullopt;
  const protocol::Edit edit = *found;
  predicted_.erase(found);
  const Chunk* overlay = overlays_.find(chunk_of(edit.pos));
  const bool looks_the_same = overlay != nullptr && overlay->get(index_in_chunk(edit.pos)) == edit.material &&
                              std::none_of(predicted_.begin(), predicted_.end(),
                                           [&](const protocol::Edit& other) { return other.pos == edit.pos; });
  if (!looks_the_same) mark_changed(chunk_of(edit.pos));
  return edit;
}

bool WorldView::touched(ChunkPos pos, DenseChunk& out) const {
  const Chunk* overlay = overlays_.find(pos);
  if (overlay != nullptr) overlay->unpack(out);
  bool any = overlay != nullptr;
  for (const protocol::Edit& edit : predicted_) {
    if (chunk_of(edit.pos) != pos) continue;
    if (!std::exchange(any, true)) out.fill(as_generated);
    out[index_in_chunk(edit.pos)] = edit.material;
  }
  return any;
}

bool WorldView::compose(ChunkPos pos, DenseChunk& out) const {
  if (!overlays_.known(pos)) return false;
  if (!overlays_.land) return thin_ && touched(pos, out);
  overlays_.land->generate(pos, out);
  const auto overlay = std::make_unique<DenseChunk>();
  if (touched(pos, *overlay)) apply_overlay(out, *overlay);
  return true;
}

const WorldView::Composed* WorldView::composed(ChunkPos pos) {
  take_overlay_changes();
  if (!overlays_.known(pos)) return nullptr;
  if (const auto* kept = find_in(composed_, pos)) return kept->get();
  const auto voxels = std::make_unique<DenseChunk>();
  if (!compose(pos, *voxels)) return nullptr;
  if (composed_.size() >= composed_kept) {
    // A step in progress holds pointers to this chunk's neighbours.
    const ChunkBox neighbours{pos - ChunkPos{1, 1, 1}, pos + ChunkPos{1, 1, 1}};
    for (auto kept = composed_.begin(); kept != composed_.end();) {
      kept = neighbours.contains(kept->first) ? std::next(kept) : composed_.erase(kept);
    }
  }
  return (composed_[pos] = std::make_unique<Composed>(Composed{Chunk(*voxels), {*voxels, materials_}})).get();
}

std::vector<protocol::WantChunk> WorldView::next_wants(const Focus& focus, std::int32_t range_m) {
  take_overlay_changes();
  // A thin client would have to fetch the sky and the land just to look through them.
  exploring_ = generator() && overlays_.lacks_distant(focus.feet, Openings::near_m, range_m);
  if (!exploring_) return overlays_.next_wants(focus, range_m);
  const auto ways = [&](ChunkPos pos, int& work) -> std::optional<Openings::Ways> {
    Openings::Ways all_open;
    all_open.fill(63);
    if (!overlays_.known(pos) && Overlays::in_range(pos, focus.feet, range_m)) return std::nullopt;
    const Chunk* overlay = overlays_.find(pos);
    const auto only = overlay != nullptr ? overlay->uniform() : generator()->uniform(pos);
    if (only && only != as_generated) return materials_.traits(*only).opacity < 255 ? all_open : Openings::Ways();
    ++work;
    const auto voxels = std::make_unique<DenseChunk>();
    if (!compose(pos, *voxels)) generator()->generate(pos, *voxels);
    return Openings::ways_through(*voxels, materials_);
  };
  const auto is_above_ground = [&](ChunkPos pos) {
    const VoxelPos top = voxels_of(pos).max;
    return top.y >= generator()->surface_height(top.x, top.z);
  };
  openings_.explore({ways, is_above_ground}, focus.feet, range_m);
  return overlays_.next_wants(focus, range_m, [this](ChunkPos pos) { return !openings_.is_reached(pos); });
}

std::optional<MaterialId> WorldView::voxel(VoxelPos pos) {
  const Composed* chunk = composed(chunk_of(pos));
  return chunk == nullptr ? std::nullopt : std::optional(chunk->voxels.get(index_in_chunk(pos)));
}

const CollisionChunk* WorldView::collision(ChunkPos pos) {
  const Composed* chunk = composed(pos);
  return chunk == nullptr ? nullptr : &chunk->collision;
}

void WorldView::mark_changed(ChunkPos pos) {
  openings_.changed(pos);
  composed_.erase(pos);
  changed_.insert(pos);
}

void WorldView::take_overlay_changes() {
  for (const ChunkPos pos : overlays_.take_changed()) mark_changed(pos);
}

std::vector<ChunkPos> WorldView::take_changed() {
  take_overlay_changes();
  const HashSet<ChunkPos> changed = std::exchange(changed_, {});
  return {changed.begin(), changed.end()};
}

}  // namespace worldhold::client
