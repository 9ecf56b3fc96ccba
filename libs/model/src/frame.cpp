#include "worldhold/model/frame.hpp"

#include "worldhold/model/lists.hpp"

namespace worldhold {

void Frame::absorb(const Frame& later) {
  tick = later.tick;
  stored = later.stored;
  avatars = later.avatars;
  for (ChunkChange change : later.changes) {
    change.first_edit += static_cast<std::uint32_t>(edits.size());
    changes.push_back(change);
  }
  copy_to_end(edits, later.edits);
  copy_to_end(joined, later.joined);
  copy_to_end(ended, later.ended);
  copy_to_end(removed, later.removed);
  copy_to_end(new_materials, later.new_materials);
  copy_to_end(replaced, later.replaced);
  copy_to_end(inventories, later.inventories);
  copy_to_end(trades, later.trades);
  copy_to_end(containers, later.containers);
  copy_to_end(outcomes, later.outcomes);
  copy_to_end(chat, later.chat);
}

void Frame::clear() {
  clear_all(avatars, joined, ended, removed, new_materials, changes, edits, replaced, inventories, trades, containers,
            outcomes, chat);
}

}  // namespace worldhold
