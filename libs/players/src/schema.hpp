#pragma once

#include "worldhold/players/shards.hpp"
#include "worldhold/players/tables.hpp"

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
    "CREATE TABLE ledger_sums (id {id}, through BIGINT NOT NULL, sums {blob} NOT NULL)",
};

/// Makes the tables if there are none, and refuses a database that serves another world, or under another name.
[[nodiscard]] Result<void> enlist_server(sql::Database& database, const std::string& world_id, const std::string& name);

/// (shard, value) for each.
sql::Rows rows_of(const ShardSet& shards, std::uint64_t value);

}  // namespace worldhold::players
