#include "worldhold/model/commands.hpp"

#include "worldhold/model/lists.hpp"

namespace worldhold {

void Commands::take(Commands& later) {
  move_to_end(joins, later.joins);
  move_to_end(steering, later.steering);
  move_to_end(edits, later.edits);
  move_to_end(items, later.items);
  move_to_end(chat, later.chat);
  move_to_end(leaves, later.leaves);
}

void Commands::clear() { clear_all(joins, steering, edits, items, chat, leaves); }

}  // namespace worldhold
