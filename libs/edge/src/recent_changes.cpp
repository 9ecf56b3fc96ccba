#include "recent_changes.hpp"

#include <algorithm>

namespace worldhold::edge {

void RecentChanges::apply(const Frame& frame) {
  for (const ChunkChange& change : frame.changes) {
    changes_.push_back(change);
    for (std::uint32_t i = 0; i < change.edit_count; ++i) edits_.push_back(frame.edits[change.first_edit + i]);
  }
  stored_ = frame.stored;
  const JournalPosition certain = stored_when_asked_.empty() ? stored_ : stored_when_asked_.front();
  while (!changes_.empty() && changes_.front().record <= certain) {
    for (std::uint32_t count = changes_.pop_front().edit_count; count > 0; --count) edits_.pop_front();
  }
}

void RecentChanges::ask(ArchiveQuery query) {
  queries_.push_back(query);
  stored_when_asked_.push_back(stored_);
}

void RecentChanges::bring_up_to_date(protocol::SectorListing& listing) const {
  for (std::size_t i = 0; i < changes_.size(); ++i) {
    if (sector_of(changes_[i].pos) == listing.sector) raise_version(listing, changes_[i].pos, changes_[i].after);
  }
}

void RecentChanges::bring_up_to_date(protocol::ChunkData& data) const {
  for (std::size_t i = 0, first = 0; i < changes_.size(); first += changes_[i++].edit_count) {
    const ChunkChange& change = changes_[i];
    if (change.pos != data.pos || change.before != data.version) continue;
    for (std::size_t edit = 0; edit < change.edit_count; ++edit) data.edits.push_back(edits_[first + edit]);
    data.version = change.after;
  }
}

void raise_version(protocol::SectorListing& listing, ChunkPos pos, ChunkVersion version) {
  const protocol::ChunkInSector place = protocol::place_in_sector(pos);
  const auto listed = std::find_if(listing.chunks.begin(), listing.chunks.end(),
                                   [place](const protocol::ListedChunk& chunk) { return chunk.place == place; });
  if (listed == listing.chunks.end()) {
    listing.chunks.push_back({place, version});
  } else if (listed->version.count < version.count) {
    listed->version = version;
  }
}

}  // namespace worldhold::edge
