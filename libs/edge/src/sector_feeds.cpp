#include "sector_feeds.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace worldhold::edge {
namespace {

/// Watches are chosen again after this far, and so reach this much further than the range.
constexpr std::int64_t stride_m = 16;
/// They are kept for this much further still, so that pacing about does not fetch listings over and over.
constexpr std::int64_t lingering_m = 96;
/// With this much unacked, a client hears no more of the distant sectors, and then of those that it stands by.
constexpr std::uint64_t distant_backlog_max = 16 << 10;
constexpr std::uint64_t nearby_backlog_max = 64 << 10;
constexpr std::int64_t nearby_m = 32;
constexpr std::uint64_t listing_backlog_max = 8 << 10;
constexpr Tick retry_ticks = 32;

/// A link that takes less than this a second gets a shorter range.
constexpr std::int64_t full_range_bytes = 32 << 10;
constexpr std::int32_t range_least_m = 96;
constexpr std::uint32_t range_seconds = 4;

bool within(SectorPos sector, VoxelPos of, std::int64_t metres) {
  return distance_squared(voxels_of(sector), of) <= metres * metres;
}

auto place_of(auto& watchers, ClientId client) {
  return std::partition_point(watchers.begin(), watchers.end(),
                              [client](Sector::Watcher w) { return w.client < client; });
}

}  // namespace

void SectorFeeds::fit_range(Session& session) {
  const std::int64_t link = std::int64_t{session.link.pace.bytes_per_tick()} * ticks_per_second_;
  const int cuts = std::max(shedding_, link < full_range_bytes / 4   ? 3
                                       : link < full_range_bytes / 2 ? 2
                                       : link < full_range_bytes     ? 1
                                                                     : 0);
  const std::int32_t range = std::max(range_m_ * 2 / (2 + cuts), std::min(range_m_, range_least_m));
  if (std::exchange(session.watches.range_cut_m, range_m_ - range) == range_m_ - range) return;
  session.link.events.push(
      pool_.make<protocol::ServerMessage>(protocol::TerrainRange{static_cast<std::uint16_t>(range)}));
  session.watches.centre.reset();
}

void SectorFeeds::follow(Session& session, VoxelPos at) {
  const Watches& watches = session.watches;
  // Seldom, and not for all at once, since each change costs listings.
  if ((tick_ + session.client) % (range_seconds * ticks_per_second_) == 0) fit_range(session);
  if (!watches.centre || distance_squared(*watches.centre, at) >= stride_m * stride_m) rewatch(session, at);
  if (!watches.owed.empty()) send_owed(session);
}

void SectorFeeds::rewatch(Session& session, VoxelPos at) {
  Watches& watches = session.watches;
  const std::int64_t reach = range_m_ - watches.range_cut_m + stride_m;
  std::erase_if(watches.all, [&](Sector* sector) {
    if (within(sector->listing.sector, at, reach + lingering_m)) return false;
    session.link.events.push(pool_.make<protocol::ServerMessage>(protocol::SectorDropped{sector->listing.sector}));
    std::erase(watches.owed, sector);
    unwatch(session, *sector);
    return true;
  });
  box_around<sector_bits>(at, static_cast<std::int32_t>(reach)).for_each([&](SectorPos pos) {
    if (!within(pos, at, reach) || (watches.centre && within(pos, *watches.centre, reach))) return;
    std::unique_ptr<Sector>& sector = sectors_[pos];
    if (!sector) {
      sector = std::make_unique<Sector>(Sector{.listing = {pos}});
      ask(*sector);
    }
    const auto place = place_of(sector->watchers, session.client);
    if (place != sector->watchers.end() && place->client == session.client) return;
    watches.all.push_back(sector.get());
    owe(*sector->watchers.insert(place, {session.client, 0}), *sector);
  });
  watches.centre = at;
  const auto distance = [at](const Sector* sector) { return distance_squared(voxels_of(sector->listing.sector), at); };
  std::sort(watches.owed.begin(), watches.owed.end(), [&](Sector* a, Sector* b) { return distance(a) < distance(b); });
}

void SectorFeeds::send_owed(Session& session) {
  std::vector<Sector*>& owed = session.watches.owed;
  std::erase_if(owed, [&](Sector* sector) {
    if (!sector->listed || session.link.events.backlog_bytes() > listing_backlog_max) return false;
    if (!sector->encoded_listing) sector->encoded_listing = pool_.make<protocol::ServerMessage>(sector->listing);
    session.link.events.push(sector->encoded_listing);
    place_of(sector->watchers, session.client)->owed = 0;
    return true;
  });
}

void SectorFeeds::forget(Session& session) {
  for (Sector* sector : session.watches.all) unwatch(session, *sector);
  session.watches = {};
}

void SectorFeeds::unwatch(Session& session, Sector& sector) {
  sector.watchers.erase(place_of(sector.watchers, session.client));
  // One that is waiting for an answer goes when that has come.
  if (sector.watchers.empty() && !sector.asked) sectors_.erase(SectorPos(sector.listing.sector));
}

bool SectorFeeds::watches(const Session& session, SectorPos pos) const {
  const auto* sector = find_in(sectors_, pos);
  if (sector == nullptr) return false;
  const auto place = place_of((*sector)->watchers, session.client);
  return place != (*sector)->watchers.end() && place->client == session.client;
}

std::span<const Sector::Watcher> SectorFeeds::watchers_of(SectorPos pos) const {
  const auto* sector = find_in(sectors_, pos);
  return sector == nullptr ? std::span<const Sector::Watcher>() : (*sector)->watchers;
}

void SectorFeeds::owe(Sector::Watcher& watcher, Sector& sector) {
  if (watcher.owed != 0) return;
  watcher.owed = 1;
  sessions_[watcher.client].watches.owed.push_back(&sector);
}

void SectorFeeds::ask(Sector& sector) {
  sector.listed = false;
  sector.ask_again = sector.asked;
  if (!std::exchange(sector.asked, true))
    recent_.ask({ArchiveQuery::Kind::listing, chunks_of(sector.listing.sector).min});
}

void SectorFeeds::answer(const ArchiveAnswer& answer) {
  const SectorPos pos = sector_of(answer.query.pos);
  Sector& sector = *sectors_[pos];
  sector.asked = false;
  if (sector.watchers.empty()) {
    sectors_.erase(pos);
  } else if (sector.ask_again) {
    ask(sector);
  } else if (answer.failed) {
    failed_.push_back(pos);
  } else {
    sector.listing.chunks = answer.listing;
    recent_.bring_up_to_date(sector.listing);
    sector.encoded_listing = {};
    sector.listed = true;
    for (Sector::Watcher& watcher : sector.watchers) owe(watcher, sector);
  }
}

void SectorFeeds::apply(const Frame& frame) {
  tick_ = frame.tick;
  const auto sector_at = [&](std::uint32_t index) { return sector_of(frame.changes[index].pos); };
  by_sector_.resize(frame.changes.size());
  std::iota(by_sector_.begin(), by_sector_.end(), 0);
  std::sort(by_sector_.begin(), by_sector_.end(), [&](std::uint32_t a, std::uint32_t b) {
    const SectorPos p = sector_at(a);
    const SectorPos q = sector_at(b);
    return std::tie(p.x, p.y, p.z, a) < std::tie(q.x, q.y, q.z, b);
  });
  for (auto first = by_sector_.begin(); first != by_sector_.end();) {
    const SectorPos pos = sector_at(*first);
    const auto past = std::find_if(first, by_sector_.end(), [&](std::uint32_t index) {
      return sector_at(index) != pos || frame.changes[index].after.run != frame.changes[*first].after.run;
    });
    if (const auto* sector = find_in(sectors_, pos)) fan_out(**sector, frame, {first, past});
    first = past;
  }

  for (const ChunkBox& box : frame.replaced) {
    for (const auto& [pos, sector] : sectors_) {
      if (box.overlaps(chunks_of(pos))) ask(*sector);
    }
  }
  if (frame.tick % retry_ticks != 0) return;
  for (const SectorPos pos : std::exchange(failed_, {})) {
    if (const auto* sector = find_in(sectors_, pos)) ask(**sector);
  }
}

void SectorFeeds::fan_out(Sector& sector, const Frame& frame, std::span<const std::uint32_t> changes) {
  auto& edits = std::get<protocol::SectorEdits>(edits_);
  edits.sector = sector.listing.sector;
  edits.run = frame.changes[changes.front()].after.run;
  edits.chunks.clear();
  edits.edits.clear();
  for (const std::uint32_t index : changes) {
    const ChunkChange& change = frame.changes[index];
    protocol::EditedChunk& chunk = edits.chunks.emplace_back(protocol::EditedChunk{
        protocol::place_in_sector(change.pos), change.before.run ^ edits.run, change.before.count});
    std::uint32_t next = 0;
    const auto add_edits_until = [&](std::uint32_t end) {
      const auto first = frame.edits.begin() + change.first_edit;
      edits.edits.insert(edits.edits.end(), first + next, first + end);
      chunk.edit_count += end - next;
      next = end;
    };
    for (const auto& [stroke, count] : change.strokes) {
      add_edits_until(stroke.after_edits);
      chunk.strokes.push_back({chunk.edit_count, stroke.brush});
      next += count;
    }
    add_edits_until(change.edit_count);
    raise_version(sector.listing, change.pos, change.after);
  }
  sector.encoded_listing = {};

  const protocol::MessageRef message = pool_.make(edits_);
  for (Sector::Watcher& watcher : sector.watchers) {
    if (watcher.owed != 0) continue;
    Session& session = sessions_[watcher.client];
    const std::uint64_t backlog = session.link.events.backlog_bytes();
    if (backlog < distant_backlog_max ||
        (backlog < nearby_backlog_max && within(edits.sector, *session.watches.centre, nearby_m))) {
      session.link.events.push(message);
    } else {
      owe(watcher, sector);
    }
  }
}

}  // namespace worldhold::edge
