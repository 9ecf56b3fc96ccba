#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "worldhold/base/error.hpp"

namespace worldhold::players {

/// Which JSON Web Tokens a world believes.
struct TokenRules {
  std::string algorithm;  // HS, RS or ES, with 256, 384 or 512. A token that names any other is refused.
  std::string key;        // The shared secret, or the public key in PEM.
  std::string audience;
  std::string issuer;  // Empty: any.
};

struct TokenClaims {
  std::string subject;
  std::string name;  // Empty if the token has none.
};

/// Refuses a key that does not suit the algorithm or is too short, and a missing audience.
[[nodiscard]] Result<void> check_rules(const TokenRules& rules);
/// Errc::denied, with the cause, unless the signature, the expiry, the audience and the issuer are all good.
/// Safe on any bytes; any thread may call it.
[[nodiscard]] Result<TokenClaims> verify_token(std::string_view token, const TokenRules& rules, std::int64_t now_ms);

}  // namespace worldhold::players
