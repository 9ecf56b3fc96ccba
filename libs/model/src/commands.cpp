#include "worldhold/model/commands.hpp"

#include "worldhold/model/lists.hpp"

namespace worldhold {

void Commands::take(Commands& later) {
  move_to_end(joins, later.joins);
  move_to_end(steering, later.steering);
  move_to_end(edits, later.edits);
  move_to_end(items, later.items);
  move_to_end(acts, later.acts);
  move_to_end(paths, later.paths);
  move_to_end(chat, later.chat);
  move_to_end(leaves, later.leaves);
  move_to_end(replies, later.replies);
}

void Commands::clear() { clear_all(joins, steering, edits, items, acts, chat, paths, leaves, replies); }

}  // namespace worldhold
