#include "worldhold/voxel/refusal.hpp"

namespace worldhold {

std::string_view describe(Refusal refusal) {
  switch (refusal) {
    case Refusal::none:
      return "saved";
    case Refusal::out_of_reach:
      return "that is out of reach";
    case Refusal::too_fast:
      return "you are editing too fast";
    case Refusal::unknown_material:
      return "this world has no such material";
    case Refusal::outside_world:
      return "that is outside the world";
    case Refusal::being_replaced:
      return "an import or a fill is changing this place; try again in a moment";
    case Refusal::disk_full:
      return "the server's disk is full, so nothing can be changed for now";
    case Refusal::storage_failing:
      return "the server cannot save, so nothing can be changed for now";
    case Refusal::storage_behind:
      return "the server is behind with saving; try again in a moment";
    case Refusal::damaged_chunk:
      return "the server cannot read this part of the world";
    case Refusal::timed_out:
      return "the server took too long to load what this needs";
    case Refusal::too_large:
      return "that is more than one request may change";
    case Refusal::not_allowed:
      return "visitors may look, but not change anything";
    case Refusal::bad_amount:
      return "an amount runs from 1 to 1,000,000,000,000,000, and is 1 for a unique item";
    case Refusal::bad_item:
      return "an item's kind takes 1 to 64 bytes and its data up to 1,024, as one line of text";
    case Refusal::not_enough:
      return "those items are not there";
    case Refusal::no_room:
      return "there is no room for those items";
    case Refusal::same_party:
      return "that takes two different parties";
    case Refusal::no_container:
      return "there is no chest there";
    case Refusal::no_partner:
      return "that player is not here";
    case Refusal::partner_busy:
      return "that player is trading with someone else";
    case Refusal::offer_changed:
      return "the offer has changed; look again before you confirm";
    case Refusal::trade_cancelled:
      return "the trade was cancelled";
    case Refusal::stale_key:
      return "that request's key is too old to tell whether it was used";
    case Refusal::unreadable_items:
      return "the server cannot read those items just now";
    case Refusal::by_rules:
      return "the game does not allow that";
    case Refusal::rules_failed:
      return "the game's rules have failed, and nothing was changed";
    case Refusal::claimed:
      return "that land belongs to someone else";
    case Refusal::not_smooth:
      return "brushes need a smooth world";
    case Refusal::bad_brush:
      return "a brush's shape is sphere, box or smooth, and its mode add, dig or paint";
    case Refusal::bad_brush_radius:
      return "a brush's radius is from 0.5 m to the world's brush_metres, or for the rules 16 m";
    case Refusal::bad_brush_material:
      return "a brush's material is solid, opaque, no chest, and among the world's first 127";
    case Refusal::out_of_sight:
      return "that is out of sight";
    case Refusal::unknown_outcome:
      return "a server was lost, and that may or may not have happened";
  }
  return "refused for a reason that this client does not know";
}

}  // namespace worldhold
