#pragma once

#include <deque>
#include <optional>
#include "context.hpp"

namespace worldhold::sim {

/// Hands out entity ids. One that clients have heard of rests for a minute, so that all of them forget it.
class EntityIds {
 public:
  explicit EntityIds(const Context& context) : context_(context) {}

  /// Nothing when no more than `reserve` are free.
  std::optional<EntityId> take(std::uint32_t reserve = 0) {
    if (!resting_.empty() &&
        (resting_.front().tick == 0 || context_.tick - resting_.front().tick > context_.ticks_in(60))) {
      const EntityId id = resting_.front().id;
      resting_.pop_front();
      return id;
    }
    return (next_ + reserve) >> entity_id_bits == 0 ? std::optional(EntityId{next_++}) : std::nullopt;
  }
  void release(EntityId id) { resting_.push_back({id, context_.tick}); }
  void release_unseen(EntityId id) { resting_.push_front({id, 0}); }

 private:
  struct Resting {
    EntityId id;
    Tick tick;
  };

  const Context& context_;
  std::uint32_t next_ = 0;
  std::deque<Resting> resting_;
};

}  // namespace worldhold::sim
