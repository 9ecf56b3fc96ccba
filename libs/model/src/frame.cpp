#include "worldhold/model/frame.hpp"

#include "worldhold/base/hash_map.hpp"
#include "worldhold/model/lists.hpp"

namespace worldhold {

namespace {

/// Only the last word on an entity counts, and none once it has been removed.
template <class Word>
void supersede(std::vector<Word>& words, const std::vector<Word>& later, const std::vector<EntityId>& removed) {
  HashSet<EntityId> outdated(removed.begin(), removed.end());
  for (const Word& word : later) outdated.insert(word.entity);
  std::erase_if(words, [&](const Word& word) { return outdated.contains(word.entity); });
  copy_to_end(words, later);
}

}  // namespace

void Frame::absorb(const Frame& later) {
  tick = later.tick;
  stored = later.stored;
  supersede(avatars, later.avatars, later.removed);
  supersede(moved, later.moved, later.removed);
  supersede(described, later.described, later.removed);
  if (!later.types.empty()) types = later.types;
  if (!later.waiting.empty()) waiting = later.waiting;
  copy_to_end(joined, later.joined);
  copy_to_end(removed, later.removed);
  copy_to_end(new_materials, later.new_materials);
  append_events(later);
}

void Frame::append_events(const Frame& later) {
  for (ChunkChange change : later.changes) {
    change.first_edit += static_cast<std::uint32_t>(edits.size());
    changes.push_back(change);
  }
  copy_to_end(edits, later.edits);
  copy_to_end(ended, later.ended);
  copy_to_end(replaced, later.replaced);
  copy_to_end(inventories, later.inventories);
  copy_to_end(trades, later.trades);
  copy_to_end(containers, later.containers);
  copy_to_end(outcomes, later.outcomes);
  copy_to_end(chat, later.chat);
  copy_to_end(notices, later.notices);
  copy_to_end(facts, later.facts);
  copy_to_end(own_fields, later.own_fields);
  copy_to_end(jobs, later.jobs);
  copy_to_end(errands, later.errands);
}

void Frame::clear() {
  clear_all(avatars, joined, ended, removed, new_materials, changes, edits, replaced, inventories, trades, containers,
            outcomes, chat, moved, described, types, waiting, notices, facts, own_fields, jobs, errands);
}

}  // namespace worldhold
