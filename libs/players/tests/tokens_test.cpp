#include "worldhold/players/tokens.hpp"

#include <gmock/gmock.h>
#include <openssl/evp.h>
#include <openssl/pem.h>

#include <jwt/jwt.hpp>

#include "worldhold/testing/support.hpp"

namespace worldhold::players {
namespace {

using ::testing::HasSubstr;

struct KeyPair {
  explicit KeyPair(EVP_PKEY* key) {
    const auto pem = [](const auto& write) {
      const jwt::BIO_uptr out(BIO_new(BIO_s_mem()), jwt::bio_deletor);
      write(out.get());
      char* text = nullptr;
      const long size = BIO_get_mem_data(out.get(), &text);
      return std::string(text, size);
    };
    secret = pem([&](BIO* out) { PEM_write_bio_PrivateKey(out, key, nullptr, nullptr, 0, nullptr, nullptr); });
    known = pem([&](BIO* out) { PEM_write_bio_PUBKEY(out, key); });
    EVP_PKEY_free(key);
  }
  std::string secret, known;
};

std::string signed_token(const std::string& algorithm, const std::string& key, std::uint64_t expiry = 2000,
                         const char* audience = "game") {
  jwt::jwt_object token{jwt::params::algorithm(algorithm), jwt::params::secret(key)};
  token.add_claim("sub", "42").add_claim("aud", audience);
  if (expiry != 0) token.add_claim("exp", expiry);
  return token.signature();
}

TEST(Tokens, OnlyTheNamedAlgorithmKeyAndAudienceAreBelievedAndOnlyUntilTheyExpire) {
  for (const auto& [algorithm, keys] :
       {std::pair("RS256", KeyPair(EVP_RSA_gen(2048))), {"ES256", KeyPair(EVP_EC_gen("P-256"))}}) {
    const TokenRules rules{algorithm, keys.known, "game"};
    testing::must(check_rules(rules));
    const auto refusal = [&](const std::string& token) {
      return testing::message_of(verify_token(token, rules, 1'000'000));
    };
    const std::string good = signed_token(algorithm, keys.secret);
    EXPECT_EQ(testing::must(verify_token(good, rules, 1'000'000)).subject, "42");
    EXPECT_THAT(refusal(signed_token(algorithm, keys.secret, 900)), HasSubstr("expired"));
    EXPECT_THAT(refusal(signed_token(algorithm, keys.secret, 2000, std::string(8192, 'x').c_str())),
                HasSubstr("8 KiB"));
    EXPECT_THAT(refusal(signed_token(algorithm, keys.secret, 0)), HasSubstr("no expiry"));
    EXPECT_THAT(refusal(signed_token(algorithm, keys.secret, 2000, "shop")), HasSubstr("audience"));
    EXPECT_THAT(refusal(signed_token("HS256", keys.known)), HasSubstr("not signed with"));
    const std::string later = signed_token(algorithm, keys.secret, 9999);
    EXPECT_THAT(refusal(later.substr(0, later.rfind('.')) + good.substr(good.rfind('.'))), HasSubstr("signature"));
    for (std::size_t size = 0; size < good.size(); ++size) EXPECT_FALSE(verify_token(good.substr(0, size), rules, 0));
    EXPECT_FALSE(check_rules({"HS256", keys.known, "game"}));
  }
}

}  // namespace
}  // namespace worldhold::players
