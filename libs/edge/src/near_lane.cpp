#include "near_lane.hpp"
#include <algorithm>
#include <array>
#include "worldhold/protocol/details.hpp"

namespace worldhold::edge {

void NearLane::mark_held(const Crowd& crowd, NearScratch& scratch) const {
  ++scratch.round;
  scratch.gone.clear();
  for (std::uint32_t i = 0; i < held_.size(); ++i) {
    const EntityId entity = held_[i].entity;
    if (value_of(entity) >= scratch.marks.size()) scratch.marks.resize(value_of(entity) + 1);
    scratch.marks[value_of(entity)] = {scratch.round, i};
    if (!crowd.holds(entity)) scratch.gone.push_back(entity);
  }
}

NearLane::Held NearLane::carry_over(EntityId entity, const Crowd& crowd, const NearScratch& scratch, Tick acked) const {
  const Tick tick = crowd.tick();
  if (value_of(entity) >= scratch.marks.size() || scratch.marks[value_of(entity)].round != scratch.round) {
    return {entity, tick, tick, false};
  }
  const Crowd::Encoded& encoded = crowd.encoded(entity);
  const Held& before = held_[scratch.marks[value_of(entity)].index];
  return {entity, before.pose_since >= encoded.changed ? before.pose_since : tick,
          before.details_since >= encoded.described ? before.details_since : tick,
          before.introduced || (before.details_since != 0 && acked >= before.details_since)};
}

std::uint8_t* NearLane::write(std::uint8_t* out, Crowd& crowd, NearScratch& scratch, const Terms& terms) {
  const protocol::FinePos from = crowd.position(terms.viewer);
  // A little wider than last time, since searching twice costs more than a few more candidates.
  const auto found = crowd.near.nearest(terms.viewer, from, terms.count, terms.range, radius_ + radius_ / 8);
  radius_ = found.radius;
  const bool is_long = found.radius > protocol::near_short_range_m * protocol::fine_per_metre;
  const std::size_t record_bytes =
      sizeof protocol::NearRecord::bits + (is_long ? sizeof protocol::NearRecord::extension : 0);

  mark_held(crowd, scratch);
  std::array<Held, protocol::near_count_max> held;
  std::array<std::uint8_t, details_bytes_most> details;
  Held* held_end = held.data();
  std::uint8_t* details_end = details.data();
  std::uint8_t written = 0, detailed = 0;
  const Tick tick = crowd.tick();
  std::uint8_t* at = out + 1;
  for (const EntityId entity : found.entities) {
    const Crowd::Encoded& encoded = crowd.encoded(entity);
    if (encoded.changed != tick || encoded.described != 0) {
      if (encoded.described != 0 && (crowd.hides(entity, terms.viewer) || !crowd.in_range(entity, from))) continue;
      Held now = carry_over(entity, crowd, scratch, terms.acked);
      bool needed = terms.acked < now.pose_since;
      if (encoded.described != 0 && terms.acked < now.details_since) {
        const Bytes own = crowd.details(entity);
        if (static_cast<std::size_t>(details_end - details.data()) + protocol::listed_bytes(own.size()) <=
            terms.details_room) {
          details_end = protocol::write_listed(details_end, written, own);
          ++detailed;
          needed = true;
        } else if (now.introduced) {
          now.details_since = 0;
        } else {
          continue;  // A record alone would pass for a plain avatar.
        }
      }
      *held_end++ = now;
      if (!needed) continue;
    }
    // A short record's extension is overwritten by what follows.
    save(at, encoded.record.bits);
    save(at + sizeof encoded.record.bits, encoded.record.extension);
    at += record_bytes;
    ++written;
  }
  held_.assign(held.data(), held_end);
  *out = written | (is_long ? protocol::near_long_flag : 0) | (detailed != 0 ? protocol::near_details_flag : 0);
  if (detailed == 0) return at;
  *at++ = detailed;
  return std::copy(details.data(), details_end, at);
}

}  // namespace worldhold::edge
