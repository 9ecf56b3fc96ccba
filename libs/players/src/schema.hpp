#pragma once

#include "worldhold/players/shards.hpp"

namespace worldhold::players {

inline constexpr const char* home_server = "home";

/// On the home server. A step that has been released never changes.
inline constexpr std::string_view map_schema[] = {
    "CREATE TABLE servers (name TEXT PRIMARY KEY, url TEXT NOT NULL);"
    "CREATE TABLE shard_map (shard {id}, server TEXT NOT NULL, turn BIGINT NOT NULL)",
};

/// On every server.
inline constexpr std::string_view shard_schema[] = {
    "CREATE TABLE server (world TEXT NOT NULL, name TEXT NOT NULL);"
    "CREATE TABLE shards (shard {id}, position BIGINT NOT NULL, turn BIGINT NOT NULL, frozen BIGINT NOT NULL)"
    " {often_updated};"
    "CREATE TABLE accounts (id {id}, login TEXT NOT NULL UNIQUE, secret {blob} NOT NULL, role BIGINT NOT NULL,"
    " created_ms BIGINT NOT NULL, banned_until_ms BIGINT NOT NULL, ban_reason TEXT NOT NULL);"
    "CREATE TABLE avatars (id {id}, account BIGINT NOT NULL, name TEXT NOT NULL, name_key {key} NOT NULL UNIQUE,"
    " generation BIGINT NOT NULL, count BIGINT NOT NULL, state {json} NOT NULL) {often_updated};"
    "CREATE INDEX avatars_by_account ON avatars (account);"
    "CREATE TABLE holders (id {id}, generation BIGINT NOT NULL, count BIGINT NOT NULL, last_entry BIGINT NOT NULL,"
    " keys {blob} NOT NULL, contents {json} NOT NULL) {often_updated};"
    "CREATE TABLE ledger (id {id}, time_ms BIGINT NOT NULL, cause BIGINT NOT NULL, giver BIGINT NOT NULL,"
    " taker BIGINT NOT NULL, giver_previous BIGINT NOT NULL, taker_previous BIGINT NOT NULL, amount BIGINT NOT NULL,"
    " item BIGINT NOT NULL, kind TEXT NOT NULL);"
    "CREATE TABLE receipts (id {id}, holder BIGINT NOT NULL, key TEXT NOT NULL, fingerprint BIGINT NOT NULL,"
    " UNIQUE (holder, key))",
};

/// A table whose first column, `id`, carries a shard.
struct ShardTable {
  std::string_view name;
  std::string_view columns;  // A letter for each: integer, text, blob or json.

  sql::Rows no_rows() const {
    std::vector<sql::Type> types;
    for (const char letter : columns) types.push_back(static_cast<sql::Type>(std::string_view("itbj").find(letter)));
    return sql::Rows(types);
  }
};

inline constexpr ShardTable holders_table{"holders", "iiiibj"}, ledger_table{"ledger", "iiiiiiiiit"},
    receipts_table{"receipts", "iiti"};
inline constexpr ShardTable shard_tables[] = {
    {"accounts", "itbiiit"}, {"avatars", "iittiij"}, holders_table, ledger_table, receipts_table};

/// Visits a shard's rows in order, a bounded page at a time. `after_page` may use the connection.
[[nodiscard]] Result<void> scan_shard(sql::Connection& db, const ShardTable& table, Shard shard,
                                      const sql::Visit& visit, const std::function<Result<void>()>& after_page = {});

/// Makes the tables if there are none, and refuses a database that serves another world, or under another name.
[[nodiscard]] Result<void> enlist_server(sql::Database& database, const std::string& world_id, const std::string& name);

/// (shard, value) for each.
sql::Rows rows_of(const ShardSet& shards, std::uint64_t value);

}  // namespace worldhold::players
