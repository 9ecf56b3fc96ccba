#pragma once

#include <string_view>

namespace worldhold::players {

inline constexpr std::string_view home_server = "home";

/// On the home server. A step that has been released never changes.
inline constexpr std::string_view map_schema[] = {
    "CREATE TABLE servers (name TEXT PRIMARY KEY, url TEXT NOT NULL);"
    "CREATE TABLE shard_map (shard {id}, server TEXT NOT NULL, turn BIGINT NOT NULL)",
};

/// On every server.
inline constexpr std::string_view shard_schema[] = {
    "CREATE TABLE shards (shard {id}, position BIGINT NOT NULL, frozen BIGINT NOT NULL) {often_updated};"
    "CREATE TABLE accounts (id {id}, login TEXT NOT NULL UNIQUE, secret {blob} NOT NULL, role TEXT NOT NULL,"
    " created_ms BIGINT NOT NULL, banned_until_ms BIGINT NOT NULL, ban_reason TEXT NOT NULL);"
    "CREATE TABLE avatars (id {id}, account BIGINT NOT NULL, name TEXT NOT NULL, name_key TEXT NOT NULL UNIQUE,"
    " generation BIGINT NOT NULL, count BIGINT NOT NULL, state {json} NOT NULL) {often_updated};"
    "CREATE INDEX avatars_by_account ON avatars (account)",
};

}  // namespace worldhold::players
