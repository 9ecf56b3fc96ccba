#pragma once

#include <vector>

#include "crowd.hpp"

namespace worldhold::edge {

/// One client's nearest entities. It keeps nothing for those that move.
class NearLane {
 public:
  /// Writes up to `count` records within `range`. Every state that the client is sent has to hold this.
  std::uint8_t* write(std::uint8_t* out, Crowd& crowd, EntityId viewer, std::uint32_t count, std::int32_t range,
                      Tick acked);

 private:
  /// It has been in every state from `since` on, so an ack for any of those shows that the client has it.
  struct Resting {
    EntityId entity;
    Tick since;
  };

  std::int32_t radius_ = 0;
  std::vector<Resting> resting_;
};

}  // namespace worldhold::edge
