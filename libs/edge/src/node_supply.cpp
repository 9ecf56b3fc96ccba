#include "node_supply.hpp"

namespace worldhold::edge {

bool NodeSupply::is_in_view(NodePos node, VoxelPos from) const {
  // The client is ahead of where its watches were chosen, and is slow to let go of detail.
  constexpr std::int64_t margin_m = 96;
  if (view_.horizon_m == 0 || node.level == 0 || !in_world(node)) return false;
  const auto is_within = [&](NodePos of, std::int64_t metres) {
    return distance_squared(of.voxels(), from) <= (metres + margin_m) * (metres + margin_m);
  };
  return is_within(node, view_.horizon_m) &&
         (node.level == root_level || is_within(node.parent(), split_distance(node.level + 1, view_.terrain_range_m)));
}

void NodeSupply::request(Session& session, const protocol::WantNode& want) {
  if (!session.watches.centre || !is_in_view(want.node, *session.watches.centre))
    return session.link.chunks.push(pool_.make<protocol::ServerMessage>(protocol::NodeData{want.node, true}));
  recent_.ask({.kind = ArchiveQuery::Kind::node, .want = want, .asker = session.id});
  ++session.chunks_loading;
}

void NodeSupply::answer(const ArchiveAnswer& answer) {
  Session* session = sessions_.find(answer.query.asker);
  if (session == nullptr) return;
  --session->chunks_loading;
  const protocol::WantNode& want = answer.query.want;
  protocol::NodeData data{want.node, answer.failed, answer.node.stamps};
  if (want.held && *want.held != stamp_of(answer.node.voxels)) data.voxels = answer.node.voxels;
  session->link.chunks.push(pool_.make<protocol::ServerMessage>(data));
}

}  // namespace worldhold::edge
