#pragma once

#include "worldhold/base/error.hpp"
#include "worldhold/model/avatar.hpp"

// The `state` column of avatars.
namespace worldhold::players {

void append_state(const StoredAvatar& avatar, std::string& out);
[[nodiscard]] Result<void> parse_state(std::string_view text, StoredAvatar& avatar);

}  // namespace worldhold::players
