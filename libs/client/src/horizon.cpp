#include <algorithm>

#include "worldhold/client/horizon.hpp"

namespace worldhold::client {
namespace {

constexpr std::uint32_t poll_seconds = 3;

}  // namespace

bool Horizon::is_known_blank(NodePos node) const {
  for (; node.level < root_level; node = node.parent()) {
    const auto parent = nodes_.find(node.parent());
    if (parent != nodes_.end())
      return parent->second.has_stamps && parent->second.edits.stamps[node.place_in_parent()] == 0;
  }
  return false;
}

bool Horizon::has_edits(NodePos node) const {
  const auto parent = nodes_.find(node.parent());
  return parent != nodes_.end() && parent->second.edits.stamps[node.place_in_parent()] != 0;
}

bool Horizon::need(NodePos node, bool drawn) {
  const auto [entry, is_new] = nodes_.try_emplace(node);
  Copy& copy = entry.value();
  copy.drawn = drawn;
  if (is_new && is_known_blank(node)) copy.has_stamps = copy.has_voxels = true;
  const bool is_known = copy.refused || (copy.has_stamps && (copy.has_voxels || !drawn));
  if (!is_known && !asked_.contains(node)) due_.insert(node);
  return is_known;
}

Bytes Horizon::voxels(NodePos node) const {
  const auto copy = nodes_.find(node);
  return copy == nodes_.end() ? Bytes() : copy->second.edits.voxels;
}

void Horizon::apply(const protocol::NodeData& data) {
  const bool* asked = find_in(asked_, data.node);
  const bool with_voxels = asked != nullptr && *asked;
  asked_.erase(data.node);
  Copy* copy = find_in(nodes_, data.node);
  if (copy == nullptr || (copy->refused = data.refused)) return;
  for (int place = 0; place < 8; ++place) {
    const NodePos child = data.node.child(place);
    if (copy->edits.stamps[place] != data.stamps[place] && nodes_.contains(child)) due_.insert(child);
  }
  copy->edits.stamps = data.stamps;
  copy->has_stamps = true;
  copy->has_voxels = with_voxels;
  if (!data.voxels) return;
  copy->edits.voxels.assign(data.voxels->begin(), data.voxels->end());
  changed_.push_back(data.node);
}

void Horizon::forget_session() {
  for (const auto& entry : std::exchange(asked_, {})) due_.insert(entry.first);
}

std::vector<protocol::WantNode> Horizon::next_wants(const Focus& focus, std::uint32_t ticks_per_second) {
  if (++calls_ % (poll_seconds * ticks_per_second) == 0) {
    for (const auto& [node, copy] : nodes_) {
      if (node.level == root_level || copy.refused) due_.insert(node);
    }
  }
  std::vector<std::pair<std::int64_t, NodePos>> ranked;
  for (auto node = due_.begin(); node != due_.end();) {
    const bool is_held = nodes_.contains(*node);
    if (is_held && !asked_.contains(*node)) ranked.emplace_back(focus.rank(node->voxels()) - node->level, *node);
    node = is_held ? std::next(node) : due_.erase(node);
  }
  std::sort(ranked.begin(), ranked.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  std::vector<protocol::WantNode> wants;
  for (auto next = ranked.begin(); next != ranked.end() && asked_.size() < protocol::nodes_wanted_max; ++next) {
    const Copy& copy = nodes_.at(next->second);
    wants.push_back({next->second, copy.drawn ? std::optional(stamp_of(copy.edits.voxels)) : std::nullopt});
    asked_[next->second] = copy.drawn;
    due_.erase(next->second);
  }
  return wants;
}

}  // namespace worldhold::client
