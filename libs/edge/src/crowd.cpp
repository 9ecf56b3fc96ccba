#include "crowd.hpp"

namespace worldhold::edge {

void Crowd::apply(const Frame& frame) {
  tick_ = frame.tick;
  for (const EntityId entity : frame.removed) {
    // In a merged frame, one may have come and gone unseen.
    if (!holds(entity)) continue;
    encoded_[value_of(entity)] = {};
    near.remove(entity);
    grid.remove(entity, tick_);
  }
  for (const Joined& joined : frame.joined) {
    make_room_for(joined.entity);
    names_[value_of(joined.entity)] = joined.name;
  }
  for (const AvatarState& avatar : frame.avatars) {
    make_room_for(avatar.entity);
    AvatarState& kept = avatars_[value_of(avatar.entity)];
    Encoded& encoded = encoded_[value_of(avatar.entity)];
    const protocol::Pose pose = protocol::pose_of(avatar.body.feet, avatar.look);
    if (encoded.changed == 0 || pose != protocol::pose_of(kept.body.feet, kept.look)) {
      encoded = {protocol::near_record(avatar.entity, pose), tick_};
      near.place(avatar.entity, pose.pos);
      grid.place(avatar.entity, pose, tick_);
    }
    kept = avatar;
  }
  near.settle();
  cache.begin_tick(tick_);
}

void Crowd::make_room_for(EntityId entity) {
  if (value_of(entity) < encoded_.size()) return;
  avatars_.resize(value_of(entity) + 1);
  encoded_.resize(avatars_.size());
  names_.resize(avatars_.size());
}

}  // namespace worldhold::edge
