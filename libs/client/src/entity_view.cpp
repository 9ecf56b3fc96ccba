#include "worldhold/client/entity_view.hpp"

#include <algorithm>
#include <cmath>
#include "worldhold/protocol/details.hpp"

namespace worldhold::client {
namespace {

using protocol::FinePos;
using protocol::PageState;
using protocol::Pose;

/// A state that is this many ticks behind the newest is not decoded, which bounds how long baselines are kept.
constexpr Tick lateness_max = 32;
/// An entity that has left its page is kept this long, since the page that took it may be one of the slowest.
constexpr Tick grace_ticks = 128;
constexpr Tick glide_ticks_max = 40;
constexpr float turn = 6.2831853F;

DrawnPose drawn(const Pose& pose) {
  const auto metres = [](std::int32_t fine) { return static_cast<double>(fine) / protocol::fine_per_metre; };
  return {metres(pose.pos.x), metres(pose.pos.y), metres(pose.pos.z),
          static_cast<float>(pose.yaw) * turn / (1 << Pose::yaw_bits), static_cast<float>(pose.pitch) * turn / 28};
}

}  // namespace

DrawnPose Entity::drawn_at(Instant now) const {
  const DrawnPose to = drawn(pose);
  if (now - glide_start >= glide_time) return to;
  const float done =
      std::max(0.F, static_cast<float>((now - glide_start).count()) / static_cast<float>(glide_time.count()));
  const DrawnPose& from = glide_from;
  return {from.x + (to.x - from.x) * done, from.y + (to.y - from.y) * done, from.z + (to.z - from.z) * done,
          to.yaw - std::remainder(to.yaw - from.yaw, turn) * (1 - done), from.pitch + (to.pitch - from.pitch) * done};
}

void EntityView::start(const protocol::Welcome& welcome) {
  own_ = welcome.entity;
  visible_max_ = welcome.visible_max;
  range_ = welcome.entity_range_m * protocol::fine_per_metre;
  tick_time_ = Duration(std::chrono::seconds(1)) / welcome.motion.ticks_per_second;
}

const Entity* EntityView::find(EntityId id) const {
  const Known* known = find_in(entities_, id);
  return known != nullptr && visible(id, *known) ? &known->entity : nullptr;
}

bool EntityView::apply(const StateSections& state, Instant now) {
  const Tick tick = state.own.tick;
  if (tick + lateness_max < newest_) return false;
  newest_ = std::max(newest_, tick);
  const FinePos viewer = protocol::fine_of(state.own.body.feet);
  if (tick == newest_) viewer_ = viewer;
  for (std::size_t i = 0; i < state.near.size(); ++i) {
    const protocol::Sighting sighting = state.near.at(i, viewer);
    Known& known = entities_[sighting.entity];
    observe(known, sighting.pose, tick, 0, now);
    watch_expiry(sighting.entity, known);
  }
  ByteReader details(state.near.details());
  protocol::read_listed(details, state.near.size(), [&](std::size_t index, Bytes bytes) {
    describe(state.near.at(index, viewer).entity, bytes, tick);
  });
  if (!apply_pages(tick, state.pages, now)) return false;
  if (tick == newest_) expire();
  return true;
}

bool EntityView::apply_pages(Tick tick, Bytes pages, Instant now) {
  bool decoded = tick + lateness_max >= newest_;
  for (ByteReader in(pages); decoded && !in.rest().empty();) decoded = apply_page(in, tick, now);
  cull();
  return decoded;
}

void EntityView::apply(const protocol::Vanished& vanished) { forget(vanished.entity, vanished.tick); }

void EntityView::forget(EntityId id, Tick tick) {
  Known* known = find_in(entities_, id);
  if (known == nullptr || known->entity.tick > tick) return;
  known->removed = true;
  known->entity.tick = tick;
}

bool EntityView::apply_page(ByteReader& in, Tick tick, Instant now) {
  Page& page = pages_[static_cast<protocol::PageId>(in.varint(UINT32_MAX))];
  auto age = in.fixed<std::uint8_t>();
  const bool has_details = age != protocol::page_dropped && (age & protocol::page_details_flag) != 0;
  if (has_details) age ^= protocol::page_details_flag;
  Snapshot next{tick};
  if (age != protocol::page_dropped) {
    const Tick baseline_tick = tick - age;
    if (age != protocol::keyframe) {
      const auto baseline = std::find_if(page.baselines.begin(), page.baselines.end(),
                                         [&](const Snapshot& kept) { return kept.tick == baseline_tick; });
      if (baseline == page.baselines.end()) return false;
      next.state = baseline->state;
    }
    const auto before = next.state.entities;
    const std::uint32_t removed = protocol::read_page(in, next.state, age == protocol::keyframe);
    if (!in.ok()) return false;
    for_each_bit(removed, [&](int slot) { forget(before[slot], tick); });
    // The server's baseline only moves forward, but a state that was overtaken may still name an earlier one.
    const Tick needed = age == protocol::keyframe ? tick - std::min(tick, protocol::baseline_age_max) : baseline_tick;
    std::erase_if(page.baselines, [&](const Snapshot& kept) { return kept.tick + lateness_max < needed; });
    page.baselines.push_back(next);
  }
  if (in.ok() && tick > page.current.tick) replace(page, next, now);
  if (has_details) {
    protocol::read_listed(in, protocol::page_slots,
                          [&](std::size_t slot, Bytes bytes) { describe(next.state.entities[slot], bytes, tick); });
  }
  return in.ok();
}

void EntityView::replace(Page& page, const Snapshot& next, Instant now) {
  const PageState& before = page.current.state;
  const PageState& after = next.state;
  const std::uint32_t stayed = after.slots_shared_with(before);
  const int step_bits = protocol::grid_of(after.cell.level).step_bits;
  for_each_bit(after.occupied, [&](int slot) {
    Known& known = entities_[after.entities[slot]];
    known.holders += (stayed >> slot & 1) ^ 1;
    observe(known, after.cell.unpack(after.poses[slot]), next.tick, step_bits, now);
  });
  for_each_bit(before.occupied & ~stayed, [&](int slot) {
    Known& known = entities_[before.entities[slot]];
    --known.holders;
    watch_expiry(before.entities[slot], known);
  });
  page.current = next;
}

void EntityView::observe(Known& known, const Pose& pose, Tick tick, int step_bits, Instant now) const {
  Entity& entity = known.entity;
  if (tick < entity.tick || (tick == entity.tick && (known.removed || step_bits >= entity.step_bits))) return;
  const bool is_new = entity.tick == 0 || known.removed;

  // A coarse word that agrees with a finer one must not blur it, or all who stand still would twitch.
  Pose next = pose;
  if (!is_new && step_bits > 0) {
    if (protocol::same_step(pose.pos, entity.pose.pos, step_bits)) next.pos = entity.pose.pos;
    if (std::abs(protocol::sign_extend(pose.yaw - entity.pose.yaw, Pose::yaw_bits)) <= step_bits / 2) {
      next.yaw = entity.pose.yaw;
    }
    next.pitch = entity.pose.pitch;
  }
  if (is_new || next != entity.pose) {
    entity.glide_from = is_new ? drawn(next) : entity.drawn_at(now);
    entity.glide_start = now;
    // In the near lane a long gap means that it stood still. The extra tick rides out jitter and one lost datagram.
    const Tick gap = std::min(tick - entity.tick, step_bits == 0 ? 1 : glide_ticks_max);
    entity.glide_time = tick_time_ * (gap + gap / 4 + 1);
  }
  entity.updates += tick > entity.tick ? 1 : 0;
  entity.pose = next;
  entity.tick = tick;
  entity.step_bits = step_bits;
  known.removed = false;
}

void EntityView::watch_expiry(EntityId id, Known& known) {
  if (known.holders > 0) return;
  known.last_held = newest_;
  if (!std::exchange(known.expiring, true)) expiring_.push_back(id);
}

void EntityView::expire() {
  std::erase_if(expiring_, [&](EntityId id) {
    Known& known = entities_[id];
    known.expiring = known.holders == 0;
    if (!known.expiring) return true;
    const std::int64_t range = std::max(range_, range_of(known.entity));
    const bool out_of_range = distance_squared(known.entity.pose.pos, viewer_) > range * range;
    return (out_of_range || newest_ - known.last_held > grace_ticks) && entities_.erase(id) == 1;
  });
  if (newest_ % grace_ticks != 0) return;
  for (auto page = pages_.begin(); page != pages_.end();) {
    const Snapshot& current = page->second.current;
    const bool forgotten =
        current.state.occupied == 0 && current.tick + protocol::baseline_age_max + lateness_max < newest_;
    page = forgotten ? pages_.erase(page) : std::next(page);
  }
}

}  // namespace worldhold::client
