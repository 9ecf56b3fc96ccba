#pragma once

#include <filesystem>
#include <memory>
#include <mutex>

#include "worldhold/sql/connection.hpp"

namespace worldhold::sql {

using Work = std::function<Result<void>(Connection&)>;

/// For work on whole tables, whose rows lead all over their indexes. Meanwhile SQLite may cache 64 MB and not 2, which
/// holds the indexes of a million avatars.
[[nodiscard]] Result<void> with_large_cache(Connection& db, const Work& work);

/// A database and its pool of connections. Any thread may call it; calls block. An error names the database, and the
/// next call starts afresh, so one that was away is picked up again by itself.
class Database {
 public:
  /// Makes an empty SQLite file that only its owner can read.
  [[nodiscard]] static Result<void> create_sqlite(const std::filesystem::path& file);
  /// Connects at first use, and never makes the file.
  static std::shared_ptr<Database> sqlite(const std::filesystem::path& file);
  /// Connects at first use. The URL is libpq's. Unless empty, `owner` marks the connections for the two calls below.
  [[nodiscard]] static Result<std::shared_ptr<Database>> postgres(const std::string& url,
                                                                  const std::string& owner = {});

  Engine engine() const { return engine_; }
  /// For messages: it holds no password.
  const std::string& name() const { return name_; }

  const std::string& owner() const { return owner_; }
  /// Whether some process has connections with that mark. SQLite cannot tell, and says yes.
  [[nodiscard]] Result<bool> has_connections_of(const std::string& owner);
  /// Ends them, which frees the rows that a frozen process has locked.
  [[nodiscard]] Result<void> disconnect(const std::string& owner);

  /// Outside a transaction: each statement stands alone.
  [[nodiscard]] Result<void> use(const Work& work);
  /// Likewise, for work that gives a value.
  template <class Read>
  auto get(const Read& read) {
    decltype(read(std::declval<Connection&>())) value;
    const auto used = use([&](Connection& db) { return (value = read(db)).map([](const auto&) {}); });
    if (!used) value = fail(used.error());
    return value;
  }
  /// One transaction that only reads, and sees one moment.
  [[nodiscard]] Result<void> read(const Work& work);
  /// One transaction, durable on success. After an error it may have been committed or not.
  [[nodiscard]] Result<void> write(const Work& work);
  /// A connection of the caller's own, which sees the database as it is now for as long as it lives.
  [[nodiscard]] Result<std::unique_ptr<Connection>> snapshot();

  /// How many steps of the schema `part` have been applied; 0 in an empty database.
  [[nodiscard]] Result<std::size_t> schema_version(std::string_view part);
  /// Applies the steps that are missing, and then `seed` if all were, in one transaction. Refuses a newer schema.
  [[nodiscard]] Result<void> migrate(std::string_view part, std::span<const std::string_view> steps,
                                     const Work& seed = {});
  /// Verifies the file's structure. PostgreSQL looks after its own.
  [[nodiscard]] Result<void> check();

  using Connect = std::function<Result<std::unique_ptr<Connection>>()>;
  Database(Engine engine, std::string name, Connect connect, std::string owner = {});

 private:
  [[nodiscard]] Result<std::unique_ptr<Connection>> take_connection();

  const Engine engine_;
  const std::string name_, owner_;
  const Connect connect_;
  std::mutex pool_mutex_;
  std::vector<std::unique_ptr<Connection>> idle_;
  // SQLite takes one writer, and would make the others poll. Keeping to one connection also keeps its cache warm.
  std::mutex sqlite_writer_mutex_;
  std::unique_ptr<Connection> sqlite_writer_;
};

}  // namespace worldhold::sql
