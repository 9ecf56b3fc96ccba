#pragma once

#include <string>
#include <string_view>

#include "worldhold/net/http_client.hpp"
#include "worldhold/netcode/token.hpp"

// How a native client reaches a server: a token over HTTP, and then netcode over UDP.
namespace worldhold::dial {

struct Login {
  std::string name;
  /// Random, and kept by the client: the name's first use binds it to this.
  std::string secret;
  /// Where a new avatar starts, in metres from the world's spawn.
  std::int32_t spawn_x = 0, spawn_z = 0;
  /// From the studio's own sign-in, in place of a guest's secret.
  std::string jwt;
};

std::string random_secret();

/// Blocks. In a cluster, `others` gets the URLs of the other servers that take players. `url` is what `serve` printed.
/// Errc::unavailable and Errc::io are worth another try; the rest are refusals, in the server's words.
[[nodiscard]] Result<netcode::Token> fetch_token(net::HttpClient& http, std::string_view url, const Login& login,
                                                 std::chrono::milliseconds timeout = std::chrono::seconds{30},
                                                 std::vector<std::string>* others = nullptr);

}  // namespace worldhold::dial
