#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "worldhold/base/bytes.hpp"
#include "worldhold/base/datagram.hpp"
#include "worldhold/base/error.hpp"

/// The netcode 1.02 protocol, without sockets or clocks. The functions here may be called from any thread.
namespace worldhold::netcode {

using Key = std::array<std::uint8_t, 32>;
using UserData = std::array<std::uint8_t, 256>;
using UnixSeconds = std::uint64_t;

inline constexpr std::size_t token_bytes = 2048;
inline constexpr std::size_t token_servers_max = 32;

Key random_key();

/// What a token's issuer shares with the servers that take it. A server remembers used tokens only while it runs, so
/// it needs a new key at each start.
struct Authority {
  std::uint64_t protocol_id = 0;
  Key key{};
};

struct TokenRequest {
  /// From 1 to token_servers_max; the client tries them in turn.
  std::vector<Address> servers;
  /// Only the server can read it.
  UserData user_data{};
  std::uint32_t lifetime_seconds = 30;
  /// Either side gives up on the other after this much silence. Negative: never.
  std::int32_t timeout_seconds = 10;
};

/// token_bytes for one connection, with a random client id and keys. It holds those keys, so it is a secret.
Buffer issue_token(const Authority& authority, const TokenRequest& request, UnixSeconds now);

/// The part of a token that both the client and the server read.
struct Terms {
  std::int32_t timeout_seconds = 0;
  std::vector<Address> servers;
  Key client_to_server{};
  Key server_to_client{};
};

/// The part of a token that the client passes on unread.
struct SealedToken {
  std::uint64_t protocol_id = 0;
  UnixSeconds expires = 0;
  std::array<std::uint8_t, 24> nonce{};
  std::array<std::uint8_t, 1024> data{};
};

struct Token {
  UnixSeconds created = 0;
  SealedToken sealed;
  Terms terms;
};

struct OpenedToken {
  std::uint64_t client_id = 0;
  Terms terms;
  UserData user_data{};
};

/// Checks the form alone: only open_token can tell a forgery.
[[nodiscard]] Result<Token> parse_token(Bytes bytes);

/// Checks that it was issued with `key`. Expiry and reuse are the Server's to check.
[[nodiscard]] Result<OpenedToken> open_token(const Key& key, const SealedToken& sealed);

}  // namespace worldhold::netcode
