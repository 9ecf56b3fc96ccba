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
  }
  return "refused for a reason that this client does not know";
}

}  // namespace worldhold
