#pragma once

#include "worldhold/model/ledger.hpp"
#include "worldhold/sql/connection.hpp"

namespace worldhold::players {

// The `state` column of avatars.
void append_state(const StoredAvatar& avatar, std::string& out);
[[nodiscard]] Result<void> parse_state(std::string_view text, StoredAvatar& avatar);

// The `contents` column of holders, and a whole row of them.
void append_contents(const Holder& holder, std::string& out);
/// nullopt if the row is damaged.
std::optional<Holder> holder_in(const sql::Row& row);

}  // namespace worldhold::players
