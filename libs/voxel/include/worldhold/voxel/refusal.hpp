#pragma once

#include <cstdint>
#include <string_view>

namespace worldhold {

/// Why a player's request was turned down. The numbers travel to clients, so new ones go at the end.
enum class Refusal : std::uint8_t {
  none,
  out_of_reach,
  too_fast,
  unknown_material,
  outside_world,
  being_replaced,
  disk_full,
  storage_failing,
  storage_behind,
  damaged_chunk,
  timed_out,
  too_large,
  not_allowed,
  bad_amount,
  bad_item,
  not_enough,
  no_room,
  same_party,
  no_container,
  no_partner,
  partner_busy,
  offer_changed,
  trade_cancelled,
  stale_key,
  unreadable_items,
  by_rules,
  rules_failed,
  claimed,
  out_of_sight,
  unknown_outcome,  // Unlike the others, it may have taken effect.
  not_smooth,
  bad_brush,
  bad_brush_radius,
  bad_brush_material,
};

/// A sentence for the player.
std::string_view describe(Refusal refusal);

}  // namespace worldhold
