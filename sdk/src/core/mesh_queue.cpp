#include "mesh_queue.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "mesh_job.hpp"
#include "worldhold/mesh/mesher.hpp"

namespace worldhold::sdk {
namespace {

/// The chunks in view are chosen again after this far.
constexpr std::int64_t refocus_m = 16;
/// Untouched caves are meshed only within this distance; they would otherwise be most of what is drawn.
constexpr std::int64_t cave_view_m = 96;
/// Beyond this, jobs go a sector at a time, so that a mesher finds the neighbours that it has just generated.
constexpr std::int64_t strictly_nearest_m = 64;
/// Bounds the time of one call, where most of the chunks around an edit turn out to look as before.
constexpr int unchanged_jobs_max = 64;

std::uint64_t fingerprint(Bytes bytes) {
  std::uint64_t hash = bytes.size();
  for (; bytes.size() >= sizeof hash; bytes = bytes.subspan(sizeof hash)) {
    hash = mix_bits(hash + load<std::uint64_t>(bytes.data()));
  }
  for (const std::uint8_t byte : bytes) hash = mix_bits(hash + byte);
  return hash | 1;
}

}  // namespace

void MeshQueue::start(const protocol::Welcome& welcome) {
  server_range_m_ = welcome.terrain_range_m;
  if (auto generator = Generator::create(welcome.terrain); generator && !thin_) generator_ = *generator;
  cover_.clear();
  materials_changed();
  // This may be another world at the same address. Chunks that look as before cost only their fingerprint.
  enqueue_all();
  view_m_ = 0;
}

void MeshQueue::materials_changed() {
  std::vector<std::uint8_t> opacities = opacities_of(world_.materials());
  // The mesher takes the rest to be opaque, so a new solid material changes no job.
  while (!opacities.empty() && opacities.back() == UINT8_MAX) opacities.pop_back();
  if (opacities == opacities_) return;
  opacities_ = std::move(opacities);
  enqueue_all();
}

void MeshQueue::changed(ChunkPos pos) {
  if (!centre_) return;
  BorderedChunk::parts.for_each([&](ChunkPos offset) {
    const ChunkPos near = pos + offset;
    if (in_world(near) && (within(near, view_m_) || slots_.contains(near))) enqueue(near);
  });
}

bool MeshQueue::within(ChunkPos pos, std::int64_t metres) const {
  return distance_squared(voxels_of(pos), *centre_) <= metres * metres;
}

void MeshQueue::enqueue(ChunkPos pos) {
  if (std::exchange(slots_[pos].queued, true)) return;
  queue_.push_back(pos);
  sorted_ = false;
}

void MeshQueue::enqueue_all() {
  for (auto slot = slots_.begin(); slot != slots_.end(); ++slot) {
    if (!std::exchange(slot.value().queued, true)) queue_.push_back(slot->first);
  }
  sorted_ = false;
}

bool MeshQueue::buried(ChunkPos pos) {
  if (!generator_) return false;
  const auto [cover, is_new] = cover_.try_emplace({pos.x, 0, pos.z}, INT32_MAX);
  if (is_new) {
    GridBox<4>{{0, 0, 0}, {2, 0, 2}}.for_each([&, &lowest = cover.value()](GridPos<4> step) {
      const VoxelPos at = origin_of(pos) + origin_of(step);
      const std::int32_t surface = generator_->surface_height(at.x, at.z);
      // At sea level the surface may be water, with its bed far below.
      lowest = std::min(lowest, surface - (surface > 0 ? chunk_side / 2 : 3 * chunk_side / 2));
    });
  }
  if (voxels_of(pos).max.y >= cover->second) return false;
  bool touched = false;
  BorderedChunk::parts.for_each([&](ChunkPos offset) { touched |= world_.overlays().find(pos + offset) != nullptr; });
  return !touched;
}

void MeshQueue::look_from(VoxelPos viewer, std::int32_t view_m) {
  if (centre_ && view_m == view_m_ && distance_squared(*centre_, viewer) < refocus_m * refocus_m) return;
  centre_ = viewer;
  view_m_ = view_m;
  const auto left = [&](ChunkPos pos) { return !within(pos, view_m + chunk_side); };
  for (auto slot = slots_.begin(); slot != slots_.end();) {
    const bool gone = left(slot->first);
    if (gone && slot->second.drawn != 0) dropped_.push_back(slot->first);
    slot = gone ? slots_.erase(slot) : std::next(slot);
  }
  std::erase_if(queue_, left);
  std::erase_if(unknown_, left);
  if (cover_.size() > 2 * slots_.size()) cover_.clear();
  box_around<chunk_bits>(viewer, view_m).for_each([&](ChunkPos pos) {
    if (within(pos, view_m) && !slots_.contains(pos) && (within(pos, cave_view_m) || !buried(pos))) enqueue(pos);
  });
  sorted_ = false;
}

void MeshQueue::sort_queue() {
  const auto rank = [this](ChunkPos pos) {
    const std::int64_t own = distance_squared(voxels_of(pos), *centre_);
    if (within(pos, strictly_nearest_m)) return std::tuple(own, std::uint64_t{0}, own);
    const SectorPos sector = sector_of(pos);
    const std::int64_t shared = distance_squared(voxels_of(sector), *centre_);
    return std::tuple(shared + strictly_nearest_m * strictly_nearest_m + 1, hash_bits(sector), own);
  };
  std::vector<std::pair<decltype(rank({})), ChunkPos>> ranked;
  ranked.reserve(queue_.size());
  for (const ChunkPos pos : queue_) ranked.emplace_back(rank(pos), pos);
  std::sort(ranked.begin(), ranked.end(), [](const auto& a, const auto& b) { return a.first > b.first; });
  std::transform(ranked.begin(), ranked.end(), queue_.begin(), [](const auto& entry) { return entry.second; });
  sorted_ = true;
}

bool MeshQueue::blank(ChunkPos pos) const {
  const Chunk* overlay = world_.overlays().find(pos);
  std::optional<MaterialId> material = overlay != nullptr ? overlay->uniform() : as_generated;
  if (material == as_generated) material = generator_ ? generator_->uniform(pos) : materials::air;
  const auto& edits = world_.predicted();
  return material == materials::air &&
         std::none_of(edits.begin(), edits.end(), [pos](const auto& edit) { return chunk_of(edit.pos) == pos; });
}

Bytes MeshQueue::overlay_around(ChunkPos pos) {
  bool any = !world_.predicted().empty();
  BorderedChunk::parts.for_each([&](ChunkPos offset) { any |= world_.overlays().find(pos + offset) != nullptr; });
  if (!any) return {};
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

std::optional<MeshQueue::Job> MeshQueue::next(VoxelPos viewer, std::int32_t view_m) {
  look_from(viewer, thin_ ? std::min(view_m, server_range_m_) : view_m);
  if (!dropped_.empty()) {
    const ChunkPos pos = dropped_.back();
    dropped_.pop_back();
    return Job{pos, {}};
  }
  // The client fetches by its true position, which may be a little way from `centre_`.
  const auto ready = [this](ChunkPos pos) {
    return world_.overlays().known(pos) || !within(pos, server_range_m_ - refocus_m);
  };
  std::erase_if(unknown_, [&](ChunkPos pos) {
    if (!ready(pos)) return false;
    queue_.push_back(pos);
    sorted_ = false;
    return true;
  });
  if (!sorted_) sort_queue();

  for (int unchanged = 0; !queue_.empty() && unchanged < unchanged_jobs_max;) {
    const ChunkPos pos = queue_.back();
    queue_.pop_back();
    if (!ready(pos)) {
      unknown_.push_back(pos);
      continue;
    }
    job_.clear();
    if (!blank(pos)) {
      const auto terrain = generator_ ? std::optional(generator_->settings()) : std::nullopt;
      encode_job({pos, terrain, opacities_, overlay_around(pos)}, job_);
    }
    const Slot done{.drawn = job_.empty() ? 0 : fingerprint(job_), .visited = true};
    if (std::exchange(slots_[pos], done).drawn != done.drawn) return Job{pos, job_};
    unchanged += job_.size() > sizeof(BorderedChunk) ? 1 : 0;
  }
  return std::nullopt;
}

std::int32_t MeshQueue::meshed_m() const {
  std::int64_t nearest = std::int64_t{view_m_} * view_m_;
  for (const auto* waiting : {&queue_, &unknown_}) {
    for (const ChunkPos pos : *waiting) {
      const std::int64_t distance = distance_squared(voxels_of(pos), *centre_);
      if (distance < nearest && !slots_.at(pos).visited) nearest = distance;
    }
  }
  return static_cast<std::int32_t>(std::sqrt(static_cast<double>(nearest)));
}

}  // namespace worldhold::sdk
