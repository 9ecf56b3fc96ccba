#include "worldhold/motion/path.hpp"

#include <queue>

#include "worldhold/base/hash_map.hpp"

namespace worldhold {
namespace {

constexpr std::size_t path_nodes_max = 4096;
constexpr std::int32_t drop_max = 3;

class Ground {
 public:
  Ground(CollisionSource& world, VoxelPos from) : world_(world), bounds_(box_around<0>(from, path_reach_m)) {}

  bool solid(VoxelPos pos) {
    if (!bounds_.contains(pos)) return true;
    // Only the last is kept, since a source may drop a chunk to make room for the next.
    if (last_ == nullptr || chunk_of(pos) != last_pos_) last_ = world_.collision(last_pos_ = chunk_of(pos));
    missing |= last_ == nullptr;
    return last_ == nullptr || last_->solid.get(index_in_chunk(pos));
  }

  /// Where a walker at `from` stands after one step that way.
  std::optional<VoxelPos> step(VoxelPos from, VoxelPos way) {
    constexpr VoxelPos up{0, 1, 0};
    VoxelPos to = from + way;
    if (solid(to + up)) return std::nullopt;
    if (solid(to)) return solid(from + up + up) || solid(to + up + up) ? std::nullopt : std::optional(to + up);
    for (; from.y - to.y <= drop_max; to = to - up) {
      if (solid(to - up)) return to;
    }
    return std::nullopt;
  }

  bool missing = false;

 private:
  CollisionSource& world_;
  VoxelBox bounds_;
  ChunkPos last_pos_;
  const CollisionChunk* last_ = nullptr;
};

}  // namespace

std::optional<std::vector<VoxelPos>> find_path(VoxelPos from, VoxelPos to, CollisionSource& world) {
  struct Node {
    VoxelPos pos;
    std::uint32_t parent, steps;
  };
  const auto left = [to](VoxelPos pos) {
    return std::int64_t{std::abs(pos.x - to.x)} + std::abs(pos.y - to.y) + std::abs(pos.z - to.z);
  };
  Ground ground(world, from);
  std::vector<Node> nodes{{from, 0, 0}};
  HashSet<VoxelPos> reached{from};
  // No two entries are equal, so every library's heap gives the same order.
  std::priority_queue<std::pair<std::int64_t, std::uint32_t>> open;
  open.emplace(0, 0);
  std::uint32_t best = 0;
  while (!open.empty() && nodes.size() < path_nodes_max && nodes[best].pos != to) {
    const std::uint32_t index = open.top().second;
    const Node node = nodes[index];
    open.pop();
    if (left(node.pos) < left(nodes[best].pos)) best = index;
    if (node.steps == path_steps_max) continue;
    for (const VoxelPos way : {VoxelPos{1, 0, 0}, {-1, 0, 0}, {0, 0, 1}, {0, 0, -1}}) {
      const std::optional<VoxelPos> next = ground.step(node.pos, way);
      if (!next || !reached.insert(*next).second) continue;
      open.emplace(-(node.steps + 1 + left(*next)), static_cast<std::uint32_t>(nodes.size()));
      nodes.push_back({*next, index, node.steps + 1});
    }
  }
  if (ground.missing) return std::nullopt;
  std::vector<VoxelPos> path(nodes[best].steps);
  for (std::uint32_t at = best; at != 0; at = nodes[at].parent) path[nodes[at].steps - 1] = nodes[at].pos;
  return path;
}

}  // namespace worldhold
