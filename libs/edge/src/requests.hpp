#pragma once

#include "chunk_supply.hpp"
#include "node_supply.hpp"
#include "sector_feeds.hpp"

namespace worldhold::edge {

/// Reads clients' payloads. It answers what the edge can, and turns the rest into commands.
class Requests {
 public:
  enum class Verdict : std::uint8_t {
    fine,
    malformed,  // This payload is dropped.
    abusive,    // The session cannot go on.
  };

  Requests(const Crowd& crowd, const SectorFeeds& feeds, ChunkSupply& supply, NodeSupply& nodes,
           protocol::MessagePool& pool, Commands& commands)
      : crowd_(crowd), feeds_(feeds), supply_(supply), nodes_(nodes), pool_(pool), commands_(commands) {}

  Verdict read(Session& session, Bytes payload);

 private:
  void steer(Session& session, const protocol::RecentInputs& inputs);
  bool handle(Session& session, const protocol::Edit& edit);
  bool handle(Session& session, const protocol::WantChunk& want);
  bool handle(Session& session, const protocol::WantName& want);
  bool handle(Session& session, const protocol::Say& say);
  bool handle(Session& session, const protocol::UseItems& use);
  bool handle(Session& session, const protocol::Act& act);
  bool handle(Session& session, const protocol::PathFound& found);
  bool handle(Session& session, const protocol::Sculpt& sculpt);
  bool handle(Session& session, const protocol::WantNode& want);

  const Crowd& crowd_;
  const SectorFeeds& feeds_;
  ChunkSupply& supply_;
  NodeSupply& nodes_;
  protocol::MessagePool& pool_;
  Commands& commands_;
};

}  // namespace worldhold::edge
