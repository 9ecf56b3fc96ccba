#include "worldhold/netcode/token.hpp"

#include <sodium.h>

#include <algorithm>
#include <string>

#include "cipher.hpp"
#include "wire.hpp"

namespace worldhold::netcode {
namespace {

constexpr std::uint8_t address_v4 = 1;
constexpr std::uint8_t address_v6 = 2;
constexpr std::size_t private_text_bytes = sizeof(SealedToken::data) - cipher::tag_bytes;

template <class T>
T random_value() {
  cipher::prepare();
  T value;
  randombytes_buf(&value, sizeof value);
  return value;
}

/// A token holds an IPv6 address as eight little-endian groups.
std::array<std::uint8_t, 16> swap_groups(std::array<std::uint8_t, 16> ip) {
  for (std::size_t i = 0; i < ip.size(); i += 2) std::swap(ip[i], ip[i + 1]);
  return ip;
}

void write_terms(ByteWriter& out, const Terms& terms) {
  out.fixed(terms.timeout_seconds);
  out.fixed(static_cast<std::uint32_t>(terms.servers.size()));
  for (const Address& server : terms.servers) {
    out.fixed(server.is_v4() ? address_v4 : address_v6);
    if (server.is_v4()) {
      out.raw(Bytes(server.ip).last(4));
    } else {
      out.fixed(swap_groups(server.ip));
    }
    out.fixed(server.port);
  }
  out.fixed(terms.client_to_server);
  out.fixed(terms.server_to_client);
}

Terms read_terms(ByteReader& in) {
  Terms terms;
  terms.timeout_seconds = in.fixed<std::int32_t>();
  const auto count = in.fixed<std::uint32_t>();
  if (count < 1 || count > token_servers_max) in.reject();
  while (in.ok() && terms.servers.size() < count) {
    const auto type = in.fixed<std::uint8_t>();
    if (type != address_v4 && type != address_v6) in.reject();
    Address server = type == address_v4 ? Address::v4(in.fixed<std::array<std::uint8_t, 4>>(), 0)
                                        : Address{swap_groups(in.fixed<std::array<std::uint8_t, 16>>())};
    server.port = in.fixed<std::uint16_t>();
    terms.servers.push_back(server);
  }
  terms.client_to_server = in.fixed<Key>();
  terms.server_to_client = in.fixed<Key>();
  return terms;
}

std::array<std::uint8_t, 29> token_associated_data(const SealedToken& sealed) {
  std::array<std::uint8_t, 29> data;
  save(&data[0], version);
  save(&data[sizeof version], sealed.protocol_id);
  save(&data[sizeof version + 8], sealed.expires);
  return data;
}

}  // namespace

Key random_key() { return random_value<Key>(); }

Buffer issue_token(const Authority& authority, const TokenRequest& request, UnixSeconds now) {
  ensure(!request.servers.empty() && request.servers.size() <= token_servers_max, "a token names 1 to 32 servers");
  const Terms terms{request.timeout_seconds, request.servers, random_key(), random_key()};

  Buffer secret;
  ByteWriter secret_out(secret);
  secret_out.fixed(random_value<std::uint64_t>());
  write_terms(secret_out, terms);
  secret_out.fixed(request.user_data);
  secret.resize(private_text_bytes);

  SealedToken sealed{authority.protocol_id, now + request.lifetime_seconds, random_value<decltype(sealed.nonce)>()};
  const auto associated = token_associated_data(sealed);
  crypto_aead_xchacha20poly1305_ietf_encrypt(sealed.data.data(), nullptr, secret.data(), secret.size(),
                                             associated.data(), associated.size(), nullptr, sealed.nonce.data(),
                                             authority.key.data());
  Buffer token;
  ByteWriter out(token);
  out.fixed(version);
  out.fixed(sealed.protocol_id);
  out.fixed(now);
  out.fixed(sealed.expires);
  out.fixed(sealed.nonce);
  out.fixed(sealed.data);
  write_terms(out, terms);
  token.resize(token_bytes);
  return token;
}

Result<Token> parse_token(Bytes bytes) {
  if (bytes.size() != token_bytes) {
    return fail(Errc::invalid_argument, "a connect token has 2048 bytes, but this has " + std::to_string(bytes.size()));
  }
  ByteReader in(bytes);
  if (in.fixed<Version>() != version) return fail(Errc::invalid_argument, "this is not a netcode 1.02 connect token");
  Token token;
  token.sealed.protocol_id = in.fixed<std::uint64_t>();
  token.created = in.fixed<UnixSeconds>();
  token.sealed.expires = in.fixed<UnixSeconds>();
  token.sealed.nonce = in.fixed<decltype(token.sealed.nonce)>();
  token.sealed.data = in.fixed<decltype(token.sealed.data)>();
  token.terms = read_terms(in);
  if (!in.ok()) return fail(Errc::invalid_argument, "the connect token's list of servers is damaged");
  if (token.created > token.sealed.expires) {
    return fail(Errc::invalid_argument, "the connect token expires before it was made");
  }
  return token;
}

Result<OpenedToken> open_token(const Key& key, const SealedToken& sealed) {
  cipher::prepare();
  std::array<std::uint8_t, private_text_bytes> secret;
  const auto associated = token_associated_data(sealed);
  if (crypto_aead_xchacha20poly1305_ietf_decrypt(secret.data(), nullptr, nullptr, sealed.data.data(),
                                                 sealed.data.size(), associated.data(), associated.size(),
                                                 sealed.nonce.data(), key.data()) != 0) {
    return fail(Errc::denied, "the connect token was changed, or issued with another key");
  }
  ByteReader in(secret);
  OpenedToken token{in.fixed<std::uint64_t>(), read_terms(in), in.fixed<UserData>()};
  if (!in.ok()) return fail(Errc::invalid_argument, "the connect token's private list of servers is damaged");
  return token;
}

}  // namespace worldhold::netcode
