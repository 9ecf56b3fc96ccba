#pragma once

#include "worldhold/model/commands.hpp"
#include "worldhold/netcode/token.hpp"

// What a connect token carries from the HTTP side, which checked who the player is, to the edge.
namespace worldhold::server {

netcode::UserData ticket_for(const Identity& who);
/// The token's seal vouches for these bytes.
Identity identity_in(Bytes ticket);

netcode::UnixSeconds unix_now();

}  // namespace worldhold::server
