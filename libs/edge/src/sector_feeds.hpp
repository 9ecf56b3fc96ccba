#pragma once

#include <memory>
#include <vector>

#include "recent_changes.hpp"
#include "session.hpp"

namespace worldhold::edge {

/// A sector that someone watches.
struct Sector {
  struct Watcher {
    ClientId client : 31;
    ClientId owed : 1;  // It hears of no edits until it has been sent the listing.
  };

  std::vector<Watcher> watchers;  // In order of client.
  protocol::SectorListing listing;
  protocol::MessageRef encoded_listing;  // Made when first needed.
  bool listed = false;                   // `listing` is whole.
  bool asked = false;
  bool ask_again = false;  // The answer on its way may be from before an import.
};

/// Tells each client which chunks around it have been touched, and then of every edit there. A sector's edits are
/// encoded once a tick. A client that falls behind is left out, and gets a fresh listing when it has caught up.
class SectorFeeds {
 public:
  SectorFeeds(Sessions& sessions, protocol::MessagePool& pool, RecentChanges& recent, std::int32_t range_m,
              std::uint32_t ticks_per_second)
      : sessions_(sessions), pool_(pool), recent_(recent), range_m_(range_m), ticks_per_second_(ticks_per_second) {}

  void apply(const Frame& frame);
  void answer(const ArchiveAnswer& answer);

  /// Call it each tick. It moves the client's watches along with it, and queues the listings that it is owed.
  void follow(Session& session, VoxelPos at);
  void forget(Session& session);
  void shed(int level) { shedding_ = level; }
  bool watches(const Session& session, SectorPos pos) const;
  std::span<const Sector::Watcher> watchers_of(SectorPos pos) const;

 private:
  void fit_range(Session& session);
  void rewatch(Session& session, VoxelPos at);
  void unwatch(Session& session, Sector& sector);
  void send_owed(Session& session);
  void owe(Sector::Watcher& watcher, Sector& sector);
  void ask(Sector& sector);
  void fan_out(Sector& sector, const Frame& frame, std::span<const std::uint32_t> changes);

  Sessions& sessions_;
  protocol::MessagePool& pool_;
  RecentChanges& recent_;
  std::int32_t range_m_;
  std::uint32_t ticks_per_second_;
  int shedding_ = 0;
  Tick tick_ = 0;
  HashMap<SectorPos, std::unique_ptr<Sector>> sectors_;
  std::vector<SectorPos> failed_;

  std::vector<std::uint32_t> by_sector_;
  protocol::ServerMessage edits_{protocol::SectorEdits{}};  // Keeps its memory.
};

}  // namespace worldhold::edge
