#include <algorithm>

#include "transaction.hpp"

namespace worldhold::sim {
namespace {

std::vector<Turned> of_other_material(const std::vector<Turned>& changes) {
  std::vector<Turned> turned;
  for (const auto& [pos, before, after] : changes) {
    if (base_material(before) != base_material(after))
      turned.push_back({pos, base_material(before), base_material(after)});
  }
  return turned;
}

}  // namespace

// A chunk at a time.
std::vector<Turned> Transaction::plan(const Brush& brush) {
  std::vector<Turned> changes;
  refuse(check_brush(brush, objects_.context.options.motion.smooth ? brush_metres_max : 0, objects_.context.materials));
  if (stopped()) return changes;
  const VoxelBox bounds = brush.bounds();
  if (!may_change(bounds)) refuse(Refusal::claimed);
  // All are sent for at once, with those that smoothing reads.
  chunks_of(VoxelBox{bounds.min - VoxelPos{1, 1, 1}, bounds.max + VoxelPos{1, 1, 1}}).for_each([this](ChunkPos pos) {
    chunk_at(origin_of(pos));
  });
  if (stopped()) return changes;
  const auto read = [this](VoxelPos pos) { return ++work, chunk_at(pos)->voxels->get(index_in_chunk(pos)); };
  chunks_of(bounds).for_each([&](ChunkPos chunk) {
    sweep(brush, overlap_of(bounds, voxels_of(chunk)), read, [&](VoxelPos pos, MaterialId before, MaterialId after) {
      changes.push_back({pos, before, after});
    });
  });
  return changes;
}

std::vector<Turned> Transaction::preview(const Brush& brush) { return of_other_material(plan(brush)); }

// A brush touches voxels before it opens them, and a touched voxel gets no ore.
void Transaction::seed_ore(const std::vector<Turned>& planned) {
  for (const auto& [pos, before, after] : planned) {
    const Ores::Vein* vein =
        density_of(before) == density_max && density_of(after) < density_max ? objects_.ores.at(pos) : nullptr;
    if (vein == nullptr || stopped() || base_material(before) != vein->within ||
        chunk_at(pos)->touched.get(index_in_chunk(pos)))
      continue;
    turn_to_ore(pos, vein->material);
  }
}

std::vector<Turned> Transaction::sculpt(const Brush& brush, Cause cause) {
  if (objects_.ores.any()) seed_ore(plan(brush));
  std::vector<Turned> changes = plan(brush);
  Recorder& recorder = objects_.recorder;
  for (auto first = changes.begin(), end = first; first != changes.end() && !stopped(); first = end) {
    const ChunkPos chunk = chunk_of(first->pos);
    const VoxelBox own = stroke_bounds(brush, chunk);
    end = std::find_if(first, changes.end(), [&](const Turned& change) { return chunk_of(change.pos) != chunk; });
    const auto rest = std::stable_partition(first, end, [&](const Turned& change) { return own.contains(change.pos); });
    const std::size_t start = first_joinable_ = recorder.edits.size();
    std::for_each(first, rest, [&](const Turned& change) { apply(change, cause); });
    first_joinable_ = recorder.edits.size();
    if (first_joinable_ > start)
      recorder.strokes.push_back(
          {{static_cast<std::uint32_t>(start), brush}, static_cast<std::uint32_t>(first_joinable_ - start)});
    std::for_each(rest, end, [&](const Turned& change) { apply(change, cause); });
  }
  return stopped() ? std::vector<Turned>() : of_other_material(changes);
}

}  // namespace worldhold::sim
