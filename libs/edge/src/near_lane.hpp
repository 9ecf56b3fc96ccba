#pragma once

#include <vector>
#include "crowd.hpp"
#include "worldhold/protocol/datagram.hpp"

namespace worldhold::edge {

/// Working memory that all of an edge's clients use in turn.
struct NearScratch {
  struct Mark {
    std::uint32_t round = 0, index = 0;
  };
  std::uint32_t round = 0;
  std::vector<Mark> marks;     // By entity.
  std::vector<EntityId> gone;  // Those of the last lane that have left the world.
};

/// One client's nearest entities. It keeps nothing for those that move and have no details.
class NearLane {
 public:
  static constexpr std::size_t details_bytes_most = protocol::payload_bytes_max / 5;
  struct Terms {
    EntityId viewer;
    std::uint32_t count;
    std::int32_t range;
    std::size_t details_room;
    Tick acked;  // The newest state that the client has.
  };

  /// Every state that the client is sent has to hold this.
  std::uint8_t* write(std::uint8_t* out, Crowd& crowd, NearScratch& scratch, const Terms& terms);
  /// Sends all anew.
  void forget() { held_.clear(); }

 private:
  /// Each part has been in every state from its tick on, so an ack for any of those shows that the client has it.
  struct Held {
    EntityId entity;
    Tick pose_since, details_since;
    bool introduced;  // The client has had details of it, if not the latest.
  };

  void mark_held(const Crowd& crowd, NearScratch& scratch) const;
  Held carry_over(EntityId entity, const Crowd& crowd, const NearScratch& scratch, Tick acked) const;

  std::int32_t radius_ = 0;
  std::vector<Held> held_;
};

}  // namespace worldhold::edge
