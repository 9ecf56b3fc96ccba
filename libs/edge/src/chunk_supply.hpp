#pragma once

#include <vector>

#include "recent_changes.hpp"
#include "session.hpp"

namespace worldhold::edge {

/// Answers clients' requests for chunks. Each is read once, and the one message queued for all who ask for it soon
/// after.
class ChunkSupply {
 public:
  ChunkSupply(Sessions& sessions, protocol::MessagePool& pool, RecentChanges& recent)
      : sessions_(sessions), pool_(pool), recent_(recent) {}

  void apply(const Frame& frame);
  void request(Session& session, const protocol::WantChunk& want);
  void answer(const ArchiveAnswer& answer);

 private:
  struct Load {
    std::vector<SessionId> waiting;
    bool again = false;  // The answer on its way may be from before an import.
  };

  protocol::MessageRef message_for(const ArchiveAnswer& answer);

  Sessions& sessions_;
  protocol::MessagePool& pool_;
  RecentChanges& recent_;
  HashMap<ArchiveQuery, Load> loads_;
  HashMap<ArchiveQuery, protocol::MessageRef> ready_;
  std::size_t ready_bytes_ = 0;
  Tick emptied_ = 0;
};

}  // namespace worldhold::edge
