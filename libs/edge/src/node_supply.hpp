#pragma once

#include "recent_changes.hpp"
#include "session.hpp"

namespace worldhold::edge {

/// Answers clients' requests for distant nodes. It keeps nothing for a client, which finds what has changed by the
/// stamps.
class NodeSupply {
 public:
  NodeSupply(Sessions& sessions, protocol::MessagePool& pool, RecentChanges& recent, const protocol::Welcome& view)
      : sessions_(sessions), pool_(pool), recent_(recent), view_(view) {}

  void request(Session& session, const protocol::WantNode& want);
  void answer(const ArchiveAnswer& answer);

 private:
  bool is_in_view(NodePos node, VoxelPos from) const;

  Sessions& sessions_;
  protocol::MessagePool& pool_;
  RecentChanges& recent_;
  const protocol::Welcome& view_;
};

}  // namespace worldhold::edge
