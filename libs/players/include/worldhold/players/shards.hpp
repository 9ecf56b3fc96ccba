#pragma once

#include <array>
#include <atomic>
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
  /// Makes the tables, with every shard at home. Harmless to repeat.
  [[nodiscard]] static Result<void> create(sql::Database& home, const std::string& world_id);
  /// Finishes or takes back a move that was cut short. Errc::not_found if the database has no such tables.
  [[nodiscard]] static Result<std::unique_ptr<Shards>> open(std::shared_ptr<sql::Database> home, std::string world_id);

  [[nodiscard]] Result<void> read(Shard shard, const sql::Work& work);
  /// One transaction, which holds the shard's ownership row.
  [[nodiscard]] Result<void> write(Shard shard, const sql::Work& work);
  /// Runs a bulk query, whose rows are these ids, on each server that holds some of them.
  [[nodiscard]] Result<void> read_ids(std::string_view statement, std::span<const std::uint64_t> ids,
                                      const sql::Visit& visit);
  /// Runs a query, whose first column is an id, on every server, and visits the rows of the shards that it holds.
  [[nodiscard]] Result<void> read_everywhere(std::string_view statement, std::initializer_list<sql::Value> parameters,
                                             const sql::Visit& visit);

  /// The journal position that each shard has reached.
  using Positions = std::array<JournalPosition, shard_count>;
  using Projection = std::function<Result<void>(sql::Connection&, const ShardSet& held, const Positions& reached)>;
  /// One transaction on each server, side by side, which also brings its shards' positions up to `position`.
  [[nodiscard]] Result<void> project(JournalPosition position, const Projection& work);
  /// Likewise for one of a cluster's journals. Those write at the same time, and the shards keep no positions for them.
  [[nodiscard]] Result<void> project(const std::function<Result<void>(sql::Connection&, const ShardSet& held)>& work);
  [[nodiscard]] Result<Positions> positions();
  [[nodiscard]] static Result<std::string> world_of(sql::Database& home);
  /// See sql::Database::disconnect.
  [[nodiscard]] Result<void> disconnect(const std::string& owner);

  struct Snapshot {
    std::unique_ptr<sql::Connection> connection;
    ShardSet held;
  };
  /// One for each server that holds shards. The home server's comes first, whether it holds any or not.
  [[nodiscard]] Result<std::vector<Snapshot>> snapshots();

  struct Listed {
    std::string name, database;
    ShardSet held;
  };
  std::vector<Listed> list();
  /// An empty PostgreSQL database, which holds no shard at first.
  [[nodiscard]] Result<void> add_server(const std::string& name, const std::string& url);
  /// Reads go on meanwhile, and writes wait. Whatever step fails or is killed, the shard is whole on one server.
  [[nodiscard]] Result<void> move(Shard shard, const std::string& server);
  /// Gives every server an equal share in the fewest moves, and returns their number.
  [[nodiscard]] Result<std::size_t> rebalance(const std::function<Result<void>()>& may_move = [] {
    return Result<void>();
  });
  /// Replaces the shards of another, freshly created home with copies of these.
  [[nodiscard]] Result<void> copy_to(sql::Database& home);

  Shards(std::shared_ptr<sql::Database> home, std::string world_id)
      : home_(std::move(home)), world_id_(std::move(world_id)) {}

 private:
  struct Server {
    std::shared_ptr<sql::Database> database;
    ShardSet held;
  };
  /// A lock that a stream of sharers cannot keep from the one who wants it alone.
  class Gate {
   public:
    auto share() { return (std::lock_guard(turnstile_), std::shared_lock(mutex_)); }
    auto close() { return (std::lock_guard(turnstile_), std::unique_lock(mutex_)); }

   private:
    std::mutex turnstile_;
    std::shared_mutex mutex_;
  };

  [[nodiscard]] Result<std::shared_lock<std::shared_mutex>> begin_writing();
  [[nodiscard]] Result<void> write_each(
      const std::function<Result<void>(sql::Connection&, const ShardSet& held)>& work);
  /// In a cluster, keeps snapshots of several servers from seeing half of a projection.
  [[nodiscard]] Result<void> pass_gate(std::string_view lock, const std::function<Result<void>()>& work);
  // The caller of these has closed `writing_`.
  [[nodiscard]] Result<void> settle();
  [[nodiscard]] Result<void> load_map();
  [[nodiscard]] Result<void> tidy(const std::string& name, const Server& server);
  [[nodiscard]] Result<void> hand_over(Shard shard, const Server& from, const std::string& to);

  const Server& server_of(Shard shard) const;
  tl::unexpected<Error> not_held();

  const std::shared_ptr<sql::Database> home_;
  const std::string world_id_;
  Gate writing_, reading_;  // The map changes only while both are closed.
  std::map<std::string, Server> servers_;
  std::array<std::int64_t, shard_count> turns_{};
  std::atomic<bool> unsettled_ = false;  // The servers may not be as the map in memory says.
};

}  // namespace worldhold::players
