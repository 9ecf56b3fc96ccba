#include "eviction.hpp"

#include <algorithm>

namespace worldhold::packs {
namespace {

struct SegmentUse {
  std::uint64_t bytes = 0;
  std::uint64_t dead = 0;
  std::uint64_t pinned = 0;
};

struct Resident {
  std::uint64_t key = 0;
  Spot spot;
  bool pinned = false;
};

/// Of the segments but our own, oldest first.
std::map<std::uint32_t, SegmentUse> survey(Sqlite& index, std::uint32_t own, std::uint64_t allowed) {
  std::map<std::uint32_t, SegmentUse> uses;
  std::uint64_t total = 0;
  const auto add = [&](Sqlite::Row row) {
    uses[row.number<std::uint32_t>(0)] = {row.number(1), row.number(2)};
    total += row.number(1);
  };
  index.query("SELECT id, bytes, dead FROM segments WHERE id != ?", add, own);
  if (total <= allowed) return uses;
  index.query("SELECT segment, sum(size) FROM blobs WHERE key IN (SELECT key FROM pins) GROUP BY segment",
              [&](Sqlite::Row row) {
                const auto use = uses.find(row.number<std::uint32_t>(0));
                if (use != uses.end()) use->second.pinned = std::min(row.number(1), use->second.bytes);
              });
  return uses;
}

/// Moves the pinned blobs out, and up to `allowance` bytes of the others, and drops the rest.
Result<void> move_survivors(Sqlite& index, Segments& segments, std::uint32_t segment, std::uint64_t allowance,
                            bool evicting) {
  std::vector<Resident> residents;
  index.query(
      "SELECT key, offset, size, chances, key IN (SELECT key FROM pins) FROM blobs WHERE segment = ? "
      "ORDER BY chances DESC, offset",
      [&](Sqlite::Row row) {
        const auto field = [&](int column) { return row.number<std::uint32_t>(column); };
        residents.push_back({row.number(0), {segment, field(1), field(2), field(3)}, field(4) != 0});
      },
      segment);

  Buffer bytes;
  bool any_pinned = false;
  for (const auto& [key, spot, pinned] : residents) {
    if (!pinned && (spot.size > allowance || (evicting && spot.chances == 0))) continue;
    if (!segments.read(spot, bytes)) continue;
    const auto moved = segments.append(bytes);
    if (!moved) return fail(moved.error());
    index.run("UPDATE blobs SET segment = ?, offset = ?, chances = max(chances - ?, 0) WHERE key = ?", moved->segment,
              moved->offset, evicting ? 1 : 0, key);
    if (!pinned) allowance -= spot.size;
    any_pinned |= pinned;
  }
  index.run("DELETE FROM blobs WHERE segment = ?", segment);
  index.run("DELETE FROM segments WHERE id = ?", segment);
  return segments.record().and_then([&] { return any_pinned ? segments.sync_own() : Result<void>(); });
}

}  // namespace

Result<std::uint64_t> make_room(Sqlite& index, Segments& segments, const CacheLimits& limits) {
  const std::uint64_t allowed = limits.bytes_max - limits.segment_bytes;
  segments.close_readers();
  while (true) {
    const auto uses = survey(index, segments.own(), allowed);
    std::uint64_t counted = 0;
    for (const auto& [segment, use] : uses) counted += use.bytes - use.pinned;

    std::optional<Descriptor> lock;
    const auto first_free = [&](auto suits) {
      return std::find_if(uses.begin(), uses.end(), [&](const auto& entry) {
        return suits(entry.second) && (lock = segments.lock(entry.first)).has_value();
      });
    };
    auto victim = first_free([](const SegmentUse& use) { return use.dead * 2 > use.bytes; });
    const bool evicting = victim == uses.end();
    // Moving a segment that is nearly all pinned would free next to nothing.
    if (evicting && counted > allowed)
      victim = first_free([](const SegmentUse& use) { return use.pinned < use.bytes - use.bytes / 8; });
    if (victim == uses.end()) return index.take_error().map([&] { return counted; });

    // However much is in use, at least half goes, so that eviction ends.
    const SegmentUse& use = victim->second;
    const std::uint64_t allowance = evicting ? (use.bytes - use.pinned) / 2 : use.bytes;
    Result<void> emptied;
    if (segments.own() == 0 || segments.own_bytes() >= limits.segment_bytes)
      emptied = segments.roll(limits.segment_bytes);
    emptied = emptied.and_then([&] {
      return index.transaction([&] { return move_survivors(index, segments, victim->first, allowance, evicting); });
    });
    if (!emptied) return fail(emptied.error());
    segments.remove(victim->first);
  }
}

}  // namespace worldhold::packs
