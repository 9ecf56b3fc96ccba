#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>
#include "worldhold/model/cluster.hpp"
#include "worldhold/sql/database.hpp"

namespace worldhold::cluster {

/// What a server says of itself when it joins.
struct Profile {
  std::string url;  // Where clients reach it. Empty for a command.
  bool simulates = false, takes_clients = false;
};

struct Member {
  NodeId id{};
  std::uint32_t journal = 0;
  std::string mark;  // Of its connections to the database.
  Profile profile;
  bool draining = false, fenced = false;
  // From its last heartbeat.
  std::uint64_t beat = 0;
  bool hears = false;  // Its own messages come back to it.
  std::uint64_t entries_read = 0, players = 0;
};

/// The cluster at one moment.
struct Roll {
  const Member* find(NodeId id) const;

  std::vector<Member> members;  // Oldest first.
  NodeId newest{};
  std::uint64_t leases_turn = 0;  // Differs whenever they do.
  std::int64_t time_us = 0;       // On the database's clock, since 1970. 0 for SQLite.
};

/// Who is in the cluster, and who owns what: the tables that decide it. Any thread may call it; calls block.
class Registry {
 public:
  /// Its servers are numbered from above `newest`. Harmless to repeat.
  [[nodiscard]] static Result<void> create(sql::Database& database, NodeId newest, int region_bits);
  [[nodiscard]] static Result<bool> exists(sql::Database& database);
  /// Errc::not_found if the database has no cluster.
  [[nodiscard]] static Result<Registry> open(std::shared_ptr<sql::Database> database);

  int region_bits() const { return region_bits_; }
  /// As of opening.
  bool closed() const { return closed_; }
  sql::Database& database() const { return *database_; }

  [[nodiscard]] Result<Member> join(const Profile& profile) const;
  /// Writes the member's last four fields, unless it is fenced.
  [[nodiscard]] Result<void> beat(const Member& member) const;
  [[nodiscard]] Result<Roll> roll() const;
  [[nodiscard]] Result<void> drain(NodeId id) const;
  [[nodiscard]] Result<void> fence(NodeId id) const;
  /// Once its journal has been projected to the end. Its locks and leases are void from then on.
  [[nodiscard]] Result<void> remove(NodeId id) const;
  /// Lets nobody join any more. It fails unless `last` is the only member.
  [[nodiscard]] Result<void> close(NodeId last) const;
  /// Within a transaction, which then ends before the member can be removed. Errc::conflict if it is fenced.
  [[nodiscard]] static Result<void> check_member(sql::Connection& db, NodeId id);

  struct Holding {
    LockId lock{};
    NodeId node{};
  };
  /// Takes those of `wanted` that are free, and then passes on those of `given` that are `self`'s; to 0 it frees them.
  /// Returns who has each of `wanted`. Harmless to repeat.
  [[nodiscard]] Result<std::vector<Holding>> trade_locks(NodeId self, std::vector<LockId> wanted,
                                                         std::span<const Holding> given) const;
  /// Within a transaction: takes those that are free.
  [[nodiscard]] static Result<void> take_locks(sql::Connection& db, NodeId self, std::vector<LockId> locks);
  /// Frees those that still name a server that has gone.
  [[nodiscard]] Result<void> free_locks(std::span<const Holding> void_ones) const;
  [[nodiscard]] Result<void> free_all_locks(NodeId gone) const;

  /// Sorted by region.
  [[nodiscard]] Result<std::vector<Lease>> leases() const;
  /// Errc::conflict if they have changed since `turn`, or `self` is fenced.
  [[nodiscard]] Result<void> set_leases(NodeId self, std::uint64_t turn, std::span<const Lease> leases) const;

 private:
  explicit Registry(std::shared_ptr<sql::Database> database) : database_(std::move(database)) {}

  [[nodiscard]] Result<void> run(std::string_view statement, std::initializer_list<sql::Value> parameters,
                                 const sql::Visit& visit = {}) const;

  std::shared_ptr<sql::Database> database_;
  int region_bits_ = 0;
  bool closed_ = false;
};

}  // namespace worldhold::cluster
