#include <algorithm>
#include <cmath>
#include "worldhold/client/entity_view.hpp"

namespace worldhold::client {

// What types and attachments mean for the view.

void EntityView::apply(const protocol::EntityTypes& types) {
  const auto is_sound = [](const EntityType& type) { return check_type(type).has_value(); };
  if (!types.types.empty() && std::all_of(types.types.begin(), types.types.end(), is_sound)) types_ = types.types;
}

void EntityView::describe(EntityId id, Bytes details, Tick tick) {
  Known* known = find_in(entities_, id);
  if (known == nullptr || tick <= known->entity.described) return;
  auto decoded = decode_details(details);
  if (!decoded) return;
  // Its own position stood still while it rode, so there is nothing to glide from.
  if (known->entity.attachment() != nullptr && !decoded->attachment) known->entity.glide_time = {};
  known->entity.details = std::make_shared<const Details>(std::move(*decoded));
  known->entity.described = tick;
  culling_ = true;
}

const Entity* EntityView::own() const {
  const Known* known = own_ ? find_in(entities_, *own_) : nullptr;
  return known == nullptr ? nullptr : &known->entity;
}

std::optional<DrawnPose> EntityView::own_seat(Instant now) const {
  const Entity* self = own();
  return self != nullptr && self->attachment() != nullptr && is_whole(*self) ? std::optional(drawn_at(*self, now))
                                                                             : std::nullopt;
}

bool EntityView::is_whole(const Entity& entity) const {
  const Entity* link = &entity;
  for (int depth = 0; depth <= attachment_depth_max && link->type() < types_.size(); ++depth) {
    const Attachment* attachment = link->attachment();
    if (attachment == nullptr) return true;
    const Known* parent = find_in(entities_, attachment->parent);
    if (parent == nullptr || parent->removed || parent->culled) return false;
    link = &parent->entity;
  }
  return false;
}

DrawnPose EntityView::drawn_at(const Entity& entity, Instant now) const {
  DrawnPose pose = entity.drawn_at(now);
  const Attachment* attachment = entity.attachment();
  if (attachment == nullptr || !is_whole(entity)) return pose;
  const DrawnPose base = drawn_at(entities_.at(attachment->parent).entity, now);
  const auto metres = [](std::int64_t units) { return static_cast<double>(units) / units_per_metre; };
  const double x = metres(attachment->offset.x), z = metres(attachment->offset.z);
  const double sine = std::sin(double{base.yaw}), cosine = std::cos(double{base.yaw});
  pose.x = base.x + x * cosine + z * sine;
  pose.y = base.y + metres(attachment->offset.y);
  pose.z = base.z + z * cosine - x * sine;
  return pose;
}

/// 0 for one that has the world's.
std::int64_t EntityView::range_of(const Entity& entity) const {
  const bool has_own = entity.type() < types_.size() && entity.attachment() == nullptr;
  return has_own ? types_[entity.type()].range_m * protocol::fine_per_metre : 0;
}

// The server chooses by whole pages, so the exact limits are kept here.
void EntityView::cull() {
  culling_ |= entities_.size() > visible_max_;
  if (!culling_) return;
  const bool may_overflow = entities_.size() > visible_max_;
  by_distance_.clear();
  for (auto entry = entities_.begin(); entry != entities_.end(); ++entry) {
    Known& known = entry.value();
    const std::int64_t range = range_of(known.entity);
    known.culled = range != 0 && distance_squared(known.entity.pose.pos, viewer_) > range * range;
    if (!may_overflow || known.culled || known.removed || entry->first == own_) continue;

    const Entity* root = &known.entity;
    int depth = 0;
    for (; depth < attachment_depth_max && root->attachment() != nullptr; ++depth) {
      const Known* parent = find_in(entities_, root->attachment()->parent);
      if (parent == nullptr) break;
      root = &parent->entity;
    }
    const double importance = root->type() < types_.size() ? types_[root->type()].importance : 1;
    by_distance_.emplace_back(
        static_cast<double>(distance_squared(root->pose.pos, viewer_)) / (importance * importance) + depth, &known);
  }
  if (by_distance_.size() <= visible_max_) return;
  const auto limit = by_distance_.begin() + static_cast<std::ptrdiff_t>(visible_max_);
  std::nth_element(by_distance_.begin(), limit, by_distance_.end());
  std::for_each(limit, by_distance_.end(), [](const auto& each) { each.second->culled = true; });
}

}  // namespace worldhold::client
