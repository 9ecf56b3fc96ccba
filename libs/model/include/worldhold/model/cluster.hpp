#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include "worldhold/model/ledger.hpp"
#include "worldhold/model/record.hpp"

namespace worldhold {

// What passes between a simulation and the rest of its cluster.

/// One run of one server. They rise, and are never used again. 0 is a server that is in no cluster.
enum class NodeId : std::uint32_t {};

/// A session names its server by this, which differs among those that are running.
constexpr std::uint16_t tag_of(NodeId node) { return static_cast<std::uint16_t>(node); }
constexpr std::uint16_t tag_of(SessionId session) { return static_cast<std::uint16_t>(value_of(session) >> 20); }
constexpr SessionId session_at(NodeId node, std::uint32_t client, std::uint32_t serial) {
  return SessionId{std::uint64_t{serial} << 36 | std::uint64_t{tag_of(node)} << 20 | client};
}
constexpr std::uint32_t client_of(SessionId session) { return value_of(session) & 0xfffff; }

/// The right to change an object, which one server has at a time. An avatar goes with its inventory's.
enum class LockId : std::uint64_t {};

/// A sector's chunks have consecutive locks.
LockId lock_of(ChunkPos chunk);
std::optional<ChunkPos> chunk_under(LockId lock);
constexpr LockId lock_of(HolderId holder) { return LockId{std::uint64_t{2} << 62 | value_of(holder)}; }
constexpr std::optional<HolderId> holder_under(LockId lock) {
  return value_of(lock) >> 62 == 2 ? std::optional(HolderId{value_of(lock) << 2 >> 2}) : std::nullopt;
}
/// Of a persistent entity, by its handle.
constexpr LockId lock_of_thing(std::int64_t handle) { return LockId{std::uint64_t{6} << 61 | -handle}; }
constexpr std::optional<std::int64_t> thing_under(LockId lock) {
  return value_of(lock) >> 61 == 6 ? std::optional(-static_cast<std::int64_t>(value_of(lock) << 3 >> 3)) : std::nullopt;
}
/// Of anything else. Two names may share one.
LockId lock_named(std::string_view name);

/// A column of land, on a grid whose step the cluster has fixed.
struct Region {
  std::int32_t x = 0, z = 0;

  auto operator<=>(const Region&) const = default;
};
constexpr std::uint64_t hash_bits(Region region) { return hash_bits(VoxelPos{region.x, 0, region.z}); }

struct Lease {
  Region region;
  NodeId node{};

  bool operator==(const Lease&) const = default;
};

struct RegionLoad {
  Region region;
  std::uint32_t players = 0;
};

struct Peer {
  NodeId id{};
  bool takes_regions = false;
  bool is_command = false;  // It has neither clients nor entities.

  bool operator==(const Peer&) const = default;
};

struct ClusterView {
  /// A server stays among the members until another has replayed its journal.
  bool has(NodeId node) const {
    return std::any_of(members.begin(), members.end(), [node](const Peer& peer) { return peer.id == node; });
  }
  bool has_gone(NodeId node) const { return node <= newest && !has(node); }
  /// It places the regions, and runs what belongs to no place. 0 while no server takes regions.
  NodeId leader() const {
    const auto found =
        std::find_if(members.begin(), members.end(), [](const Peer& peer) { return peer.takes_regions; });
    return found == members.end() ? NodeId{} : found->id;
  }

  bool operator==(const ClusterView&) const = default;

  std::vector<Peer> members;  // Oldest first, and with the server itself.
  NodeId newest{};
  std::vector<Lease> leases;
};

/// When a transaction began, in the cluster's milliseconds. The oldest wins a contested lock.
using Age = std::int64_t;

struct Want {
  LockId lock{};
  Age age = 0;
};

/// A request to give something up. It may be lost, and is then made again.
struct Ask {
  NodeId from{}, to{};
  Age age = 0;
  LockId lock{};
  std::int64_t entity = 0;  // Unless 0, the handle of what is wanted in place of a lock.
};

/// The database holds all that earlier owners have changed under it.
struct Grant {
  LockId lock{};
  std::uint64_t serial = 0;
  ChunkVersion version;  // Of a chunk.
};

/// The simulation changes nothing more under the lock.
struct Release {
  LockId lock{};
  std::uint64_t serial = 0;  // Of the last grant that it knows, or 0. A later one voids the release.
  NodeId to{};               // 0 for nobody.
  /// What the database has to hold first.
  JournalPosition chunks = 0, players = 0;
  bool avatars = false;
};

struct SharedEntry {
  Entry entry;
  JournalPosition stored = 0;  // This server's own records up to here were in the database when it was read.
};

/// From one simulation to another. The first part arrives once and in order; the rest only if it is still new.
struct Letter {
  NodeId peer{};
  Buffer lasting;
  std::vector<Buffer> passing;  // Each of at most `passing_bytes_max`.
};
inline constexpr std::size_t passing_bytes_max = 256 << 10;

/// The simulation takes these in the order of the lists.
struct ClusterInbox {
  std::optional<ClusterView> view;
  std::vector<Material> materials;  // They take the next ids.
  std::vector<SharedEntry> entries;
  std::vector<Grant> grants;
  std::vector<Ask> asks;
  std::vector<Letter> letters;
};

struct ClusterOutbox {
  /// Of objects that are new, so that nobody else can have them. They are saved with the next records.
  std::vector<LockId> assumed;
  std::vector<Want> wants;
  std::vector<Release> releases;
  std::vector<Ask> asks;
  std::vector<Letter> letters;
  /// From the leader: the regions that should have an owner.
  std::optional<std::vector<RegionLoad>> census;
  /// The records since the last have changed entries, which the others should soon see.
  bool entries_changed = false;
};

}  // namespace worldhold
