#pragma once

#include "crowd.hpp"
#include "sector_feeds.hpp"
#include "session.hpp"

namespace worldhold::edge {

/// Takes a game's events to their audiences, each encoded once, and what is for one player to that player.
class Herald {
 public:
  Herald(Sessions& sessions, protocol::MessagePool& pool, Crowd& crowd, const SectorFeeds& feeds)
      : sessions_(sessions), pool_(pool), crowd_(crowd), feeds_(feeds) {}

  void apply(const Frame& frame);

 private:
  void tell(SessionId to, const protocol::ServerMessage& message);
  void spread(const Notice& notice);
  template <class Visit>
  void for_each_within(VoxelPos at, std::uint32_t radius_m, const Visit& visit);

  Sessions& sessions_;
  protocol::MessagePool& pool_;
  Crowd& crowd_;
  const SectorFeeds& feeds_;
};

}  // namespace worldhold::edge
