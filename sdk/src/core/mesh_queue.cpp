#include <algorithm>
#include <cmath>

#include "mesh_queue.hpp"
#include "worldhold/base/fingerprint.hpp"

namespace worldhold::sdk {
namespace {

/// The nodes are chosen again after this far, and keep their detail for this much further than they get it.
constexpr std::int32_t refocus_m = 16;
/// These give way at once, and show their edits when those have come.
constexpr std::int32_t underfoot_m = 32;
/// Bounds the time of one call.
constexpr int queue_work_max = 48;

constexpr auto comes_later = [](const auto& a, const auto& b) { return a.first > b.first; };

}  // namespace

void MeshQueue::start(const protocol::Welcome& welcome) {
  jobs_.start(welcome.terrain);
  // This may be another world at the same address. Nodes that look as before cost only their fingerprint.
  for (const auto& entry : slots_) outdate(entry.first);
}

void MeshQueue::materials_changed() {
  if (!jobs_.take_materials()) return;
  for (const auto& entry : slots_) outdate(entry.first);
}

void MeshQueue::changed(NodePos node) {
  BorderedChunk::parts.for_each([&](ChunkPos offset) { outdate({node.level, node.at + offset}); });
}

void MeshQueue::outdate(NodePos node) {
  Slot* slot = find_in(slots_, node);
  if (slot == nullptr || slot->split) return;
  slot->outdated = true;
  enqueue(node);
}

void MeshQueue::enqueue(NodePos node) {
  if (std::exchange(slots_.find(node).value().queued, true)) return;
  tasks_.emplace_back(focus_->rank(node.voxels()), node);
  std::push_heap(tasks_.begin(), tasks_.end(), comes_later);
}

bool MeshQueue::within(NodePos node, std::int64_t metres) const {
  return distance_squared(node.voxels(), focus_->feet) <= metres * metres;
}

bool MeshQueue::should_split(NodePos node, bool is_split) const {
  if (node.level == 0) return false;
  const std::int64_t distance =
      node.level == 1 || view_.horizon_m == 0
          ? view_.chunks_m
          : std::min<std::int64_t>(split_distance(node.level, view_.detail_m), view_.horizon_m);
  return within(node, distance + (is_split ? refocus_m : 0));
}

bool MeshQueue::is_hidden(NodePos node) {
  if (node.level > 0) return view_.horizon_m == 0 || !within(node, view_.horizon_m);
  // Untouched caves would otherwise be most of what is drawn.
  return world_.is_sealed(node.at) || (!within(node, client::Openings::near_m) && jobs_.buried(node.at));
}

bool MeshQueue::is_ready(NodePos node) {
  if (node.level > 0)
    return is_hidden(node) || world_.horizon().need(node, !should_split(node, false)) ||
           within(node.parent(), underfoot_m);
  // The client fetches by its true position, which may be a little way from the focus.
  return world_.overlays().known(node.at) || world_.is_sealed(node.at) ||
         (view_.horizon_m == 0 &&
          !client::Overlays::in_range(node.at, focus_->feet, client_.terrain_range_m() - refocus_m));
}

void MeshQueue::draw(NodePos node) {
  const bool hidden = is_hidden(node);
  Buffer job = hidden ? Buffer() : jobs_.job_for(node);
  const std::uint64_t drawn = job.empty() ? 0 : fingerprint(job);
  Slot& slot = slots_[node];
  slot.hidden = hidden;
  slot.outdated = slot.split = false;
  if (std::exchange(slot.drawn, drawn) != drawn) group_.push_back({node, std::move(job)});
}

void MeshQueue::undraw(NodePos node) {
  if (std::exchange(slots_[node].drawn, 0) != 0) group_.push_back({node});
}

void MeshQueue::drop_children(NodePos node) {
  for (int place = 0; slots_[node].split && place < 8; ++place) {
    const NodePos child = node.child(place);
    drop_children(child);
    undraw(child);
    slots_.erase(child);
    world_.horizon().forget(child);
  }
}

bool MeshQueue::split(NodePos node) {
  bool ready = view_.horizon_m == 0 || world_.horizon().need(node, false) || within(node, underfoot_m);
  if (!ready) return false;
  // Each is asked, so that all are fetched at once.
  for (int place = 0; place < 8; ++place) ready &= is_ready(node.child(place));
  if (!ready) return false;
  for (int place = 0; place < 8; ++place) {
    draw(node.child(place));
    if (should_split(node.child(place), false)) enqueue(node.child(place));
  }
  undraw(node);
  slots_[node].split = true;
  return true;
}

bool MeshQueue::attend(NodePos node) {
  const Slot slot = slots_.at(node);
  const bool wants_children = should_split(node, slot.split);
  if (wants_children && (slot.split || split(node))) return true;
  if (slot.split || slot.outdated) {
    if (!is_ready(node) && !wants_children) return false;
    drop_children(node);
    draw(node);
  }
  return !wants_children && is_ready(node);
}

void MeshQueue::plant_roots() {
  const std::int32_t reach = std::max(view_.horizon_m, view_.chunks_m);
  std::vector<NodePos> gone;
  for (const auto& entry : slots_) {
    if (entry.first.level == root_level && !within(entry.first, reach + refocus_m)) gone.push_back(entry.first);
  }
  for (const NodePos root : gone) {
    drop_children(root);
    undraw(root);
    slots_.erase(root);
    world_.horizon().forget(root);
  }
  box_around<chunk_bits + root_level>(focus_->feet, reach).for_each([&](auto at) {
    const NodePos root{root_level, {at.x, at.y, at.z}};
    if (within(root, reach) && slots_.try_emplace(root).second) outdate(root);
  });
}

void MeshQueue::look(std::int32_t view_m) {
  const protocol::Welcome& welcome = *client_.welcome();
  const std::int32_t horizon_m = world_.generator() ? std::min<std::int32_t>(horizon_wanted_m_, welcome.horizon_m) : 0;
  const bool draws_past_edits = world_.generator() && horizon_m == 0;
  const std::int32_t chunks_m = draws_past_edits ? view_m : std::min(view_m, client_.terrain_range_m() - refocus_m);
  const View view{chunks_m, std::min(view_m, welcome.terrain_range_m - refocus_m),
                  horizon_m == 0 ? 0 : std::max(horizon_m, chunks_m + 4 * chunk_side)};
  const client::Focus focus = client_.focus();
  constexpr std::int64_t turned = 128 * 128;
  if (focus_ && view == view_ && distance_squared(focus_->feet, focus.feet) < refocus_m * refocus_m &&
      (tasks_.empty() || distance_squared(focus_->facing, focus.facing) < turned)) {
    return;
  }
  const bool has_new_horizon = std::exchange(view_, view).horizon_m != view.horizon_m;
  focus_ = focus;
  for (Task& task : tasks_) task.first = focus.rank(task.second.voxels());
  std::make_heap(tasks_.begin(), tasks_.end(), comes_later);
  plant_roots();
  for (const auto& [node, slot] : slots_) {
    if (has_new_horizon || (slot.hidden && within(node, node.level == 0 ? client::Openings::near_m : view_.horizon_m)))
      outdate(node);
    if (should_split(node, slot.split) != slot.split) enqueue(node);
  }
}

const MeshQueue::Job* MeshQueue::next(std::int32_t view_m) {
  if (group_.empty()) look(view_m);
  for (const NodePos node : std::exchange(may_retry_, false) ? std::exchange(waiting_, {}) : std::vector<NodePos>()) {
    if (slots_.contains(node)) enqueue(node);
  }
  for (jobs_.work = 0; group_.empty() && !tasks_.empty() && jobs_.work < queue_work_max;) {
    std::pop_heap(tasks_.begin(), tasks_.end(), comes_later);
    const NodePos node = tasks_.back().second;
    tasks_.pop_back();
    Slot* slot = find_in(slots_, node);
    if (slot != nullptr && std::exchange(slot->queued, false) && !attend(node)) waiting_.push_back(node);
  }
  if (group_.empty()) return nullptr;
  given_ = std::move(group_.front());
  group_.pop_front();
  given_.more = !group_.empty();
  return &given_;
}

std::int32_t MeshQueue::meshed_m() const {
  if (view_.horizon_m > 0) return view_.horizon_m;
  std::int64_t nearest = std::int64_t{view_.chunks_m} * view_.chunks_m;
  const auto note = [&](NodePos node) {
    const auto slot = slots_.find(node);
    if (node.level > 0 && slot != slots_.end() && !slot->second.split)
      nearest = std::min(nearest, distance_squared(node.voxels(), focus_->feet));
  };
  for (const Task& task : tasks_) note(task.second);
  std::for_each(waiting_.begin(), waiting_.end(), note);
  return static_cast<std::int32_t>(std::sqrt(static_cast<double>(nearest)));
}

}  // namespace worldhold::sdk
