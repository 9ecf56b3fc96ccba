#pragma once

#include <array>
#include <bitset>
#include <map>
#include <shared_mutex>

#include "worldhold/model/frame.hpp"
#include "worldhold/model/shard.hpp"
#include "worldhold/sql/database.hpp"

namespace worldhold::players {

using ShardSet = std::bitset<shard_count>;

/// The player database: virtual shards on one or more servers, and the map between them, which the home server keeps.
/// Any thread may call it; calls block. Work may not call back into it.
class Shards {
 public:
  /// Makes the tables, with every shard at home.
  [[nodiscard]] static Result<void> create(sql::Database& home);
  /// Errc::not_found if the database has no such tables.
  [[nodiscard]] static Result<std::unique_ptr<Shards>> open(std::shared_ptr<sql::Database> home);

  [[nodiscard]] Result<void> read(Shard shard, const sql::Work& work);
  /// One transaction, which holds the shard's ownership row.
  [[nodiscard]] Result<void> write(Shard shard, const sql::Work& work);
  /// Runs a bulk query, whose rows are these ids, on each server that holds some of them.
  [[nodiscard]] Result<void> read_ids(std::string_view statement, std::span<const std::uint64_t> ids,
                                      const sql::Visit& visit);

  /// The journal position that each shard has reached.
  using Positions = std::array<JournalPosition, shard_count>;
  using Projection = std::function<Result<void>(sql::Connection&, const ShardSet& held, const Positions& reached)>;
  /// One transaction on each server, which also brings its shards' positions up to `position`. One that fails does
  /// not stop the others.
  [[nodiscard]] Result<void> project(JournalPosition position, const Projection& work);
  [[nodiscard]] Result<Positions> positions();

  explicit Shards(std::shared_ptr<sql::Database> home) : home_(std::move(home)) {}

 private:
  struct Server {
    std::shared_ptr<sql::Database> database;
    ShardSet held;
  };

  [[nodiscard]] Result<void> load_map();
  const Server& server_of(Shard shard) const;

  const std::shared_ptr<sql::Database> home_;
  std::map<std::string, Server> servers_;
};

}  // namespace worldhold::players
