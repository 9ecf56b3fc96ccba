#pragma once

#include <string>
#include <vector>

#include "near_index.hpp"
#include "page_cache.hpp"
#include "worldhold/model/frame.hpp"
#include "worldhold/protocol/near.hpp"

namespace worldhold::edge {

/// Every entity as of the last frame, in the forms that all of an edge's clients share.
class Crowd {
 public:
  struct Encoded {
    protocol::NearRecord record;
    Tick changed = 0;  // 0 for an id that is not in use.
  };

  void apply(const Frame& frame);

  Tick tick() const { return tick_; }
  const AvatarState& avatar(EntityId entity) const { return avatars_[value_of(entity)]; }
  const Encoded& encoded(EntityId entity) const { return encoded_[value_of(entity)]; }
  /// These two take any id.
  bool holds(EntityId entity) const { return value_of(entity) < encoded_.size() && encoded(entity).changed != 0; }
  std::string_view name(EntityId entity) const { return holds(entity) ? names_[value_of(entity)] : std::string_view(); }

  NearIndex near;
  PageGrid grid;
  PageCache cache{grid};

 private:
  void make_room_for(EntityId entity);

  Tick tick_ = 0;
  // By entity.
  std::vector<AvatarState> avatars_;
  std::vector<Encoded> encoded_;
  std::vector<std::string> names_;
};

}  // namespace worldhold::edge
