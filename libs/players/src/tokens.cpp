#include "worldhold/players/tokens.hpp"

#include <sodium.h>

#include <jwt/jwt.hpp>
#include <optional>

namespace worldhold::players {
namespace {

constexpr std::size_t token_bytes_max = 8192;
constexpr std::size_t shared_secret_bytes_min = 32;
constexpr double clock_skew_seconds = 30;

std::optional<std::string> from_base64url(std::string_view text) {
  std::string bytes(text.size(), '\0');
  std::size_t size = 0;
  if (text.empty() ||
      sodium_base642bin(reinterpret_cast<unsigned char*>(bytes.data()), bytes.size(), text.data(), text.size(), nullptr,
                        &size, nullptr, sodium_base64_VARIANT_URLSAFE_NO_PADDING) != 0) {
    return std::nullopt;
  }
  return bytes.substr(0, size);
}

bool is_signed(std::string_view content, std::string_view signature, const TokenRules& rules) {
  const std::optional<std::string> given = from_base64url(signature);
  if (!given) return false;
  if (!rules.algorithm.starts_with("HS")) {
    return jwt::jwt_signature(rules.key)
        .verify(jwt::jwt_header(jwt::str_to_alg(rules.algorithm)), content, signature)
        .first;
  }
  // cpp-jwt 1.4 compares a MAC in a time that tells how much of it was right.
  const auto sign = rules.algorithm == "HS256"   ? jwt::HMACSign<jwt::algo::HS256>::sign
                    : rules.algorithm == "HS384" ? jwt::HMACSign<jwt::algo::HS384>::sign
                                                 : jwt::HMACSign<jwt::algo::HS512>::sign;
  const auto [expected, error] = sign(rules.key, content);
  return !error && expected.size() == given->size() &&
         sodium_memcmp(expected.data(), given->data(), expected.size()) == 0;
}

tl::unexpected<Error> refuse_token(const std::string& why) { return fail(Errc::denied, "the sign-in token " + why); }

Result<TokenClaims> check_claims(const nlohmann::json& claims, const TokenRules& rules, double now) {
  const auto claim = [&](const char* name) { return claims.value(name, nlohmann::json()); };
  if (!claim("exp").is_number()) return refuse_token("has no expiry");
  if (now > claim("exp").get<double>() + clock_skew_seconds) return refuse_token("has expired");
  if (now < claims.value("nbf", 0.0) - clock_skew_seconds) return refuse_token("is not valid yet");
  const nlohmann::json audience = claim("aud").is_array() ? claim("aud") : nlohmann::json::array({claim("aud")});
  if (std::find(audience.begin(), audience.end(), rules.audience) == audience.end()) {
    return refuse_token("is meant for another audience");
  }
  if (!rules.issuer.empty() && claim("iss") != rules.issuer) return refuse_token("comes from another issuer");
  return TokenClaims{claims.value("sub", ""), claims.value("name", "")};
}

}  // namespace

Result<void> check_rules(const TokenRules& rules) {
  constexpr std::string_view known[] = {"HS256", "HS384", "HS512", "RS256", "RS384",
                                        "RS512", "ES256", "ES384", "ES512"};
  if (std::find(std::begin(known), std::end(known), rules.algorithm) == std::end(known)) {
    return fail(Errc::invalid_argument, "jwt_algorithm is HS, RS or ES with 256, 384 or 512, as in \"RS256\"");
  }
  if (rules.audience.empty()) return fail(Errc::invalid_argument, "jwt_audience has to be set too");
  if (rules.algorithm.starts_with("HS")) {
    // Anyone could sign with a public key that was taken for a secret.
    if (rules.key.size() >= shared_secret_bytes_min && rules.key.find("-----BEGIN") == std::string::npos) return {};
    return fail(Errc::invalid_argument, rules.algorithm + " takes a shared secret of 32 bytes or more, and no PEM key");
  }
  const jwt::BIO_uptr text(BIO_new_mem_buf(rules.key.data(), static_cast<int>(rules.key.size())), jwt::bio_deletor);
  const jwt::EC_PKEY_uptr key(PEM_read_bio_PUBKEY(text.get(), nullptr, nullptr, nullptr), jwt::ev_pkey_deletor);
  if (key && EVP_PKEY_base_id(key.get()) == (rules.algorithm.starts_with("RS") ? EVP_PKEY_RSA : EVP_PKEY_EC)) return {};
  return fail(Errc::invalid_argument,
              rules.algorithm + " takes a matching key that begins with -----BEGIN PUBLIC KEY-----");
}

Result<TokenClaims> verify_token(std::string_view token, const TokenRules& rules, std::int64_t now_ms) try {
  const std::size_t first_dot = token.find('.');
  const std::size_t last_dot = token.rfind('.');
  if (token.size() > token_bytes_max) return refuse_token("is longer than the limit of 8 KiB");
  if (first_dot == last_dot) return refuse_token("is not a JWT");
  const auto header_text = from_base64url(token.substr(0, first_dot));
  const auto claims_text = from_base64url(token.substr(first_dot + 1, last_dot - first_dot - 1));
  if (!header_text || !claims_text) return refuse_token("is not a JWT");
  // cpp-jwt's own decoder asserts on an algorithm that it does not know, and takes no list of audiences.
  const auto header = nlohmann::json::parse(*header_text);
  if (header.value("alg", "") != rules.algorithm || header.contains("crit")) {
    return refuse_token("is not signed with " + rules.algorithm);
  }
  if (!is_signed(token.substr(0, last_dot), token.substr(last_dot + 1), rules))
    return refuse_token("has a wrong signature");
  return check_claims(nlohmann::json::parse(*claims_text), rules, static_cast<double>(now_ms) / 1000);
} catch (const nlohmann::json::exception&) {
  return refuse_token("is not a JWT");
}

}  // namespace worldhold::players
