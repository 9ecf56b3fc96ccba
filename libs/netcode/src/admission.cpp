#include "admission.hpp"

#include <algorithm>

#include <mutex>
#include "cipher.hpp"

namespace worldhold::netcode {
namespace {

/// Over 8,000 joins a second with tokens that live for 30 s.
constexpr std::size_t claims_max = 1 << 18;
/// A handshake ends even when its token turns timeouts off.
constexpr std::uint32_t handshake_seconds_max = 30;

// Offsets in a Challenge.
constexpr std::size_t challenge_token_at = 8;
constexpr std::size_t user_data_at = 16;

template <class Map, class Predicate>
void erase_where(Map& map, Predicate stale) {
  if (map.empty()) return;
  for (auto entry = map.begin(); entry != map.end();) entry = stale(entry->second) ? map.erase(entry) : ++entry;
}

}  // namespace

struct UsedTokens {
  struct Claim {
    UnixSeconds expires;
    std::optional<Address> from;
  };

  std::mutex mutex;  // Guards the rest.
  HashMap<std::uint64_t, Claim> claims;
  UnixSeconds swept = 0;
};

std::shared_ptr<UsedTokens> no_used_tokens() { return std::make_shared<UsedTokens>(); }

OrDrop<Admission::Ticket> Admission::check(const SealedToken& sealed, UnixSeconds unix_now) const {
  if (sealed.protocol_id != options_.authority.protocol_id) return tl::unexpected(Drop::wrong_protocol);
  if (sealed.expires <= unix_now) return tl::unexpected(Drop::token_expired);
  Result<OpenedToken> token = open_token(options_.authority.key, sealed);
  if (!token) return tl::unexpected(token.error().code == Errc::denied ? Drop::forged : Drop::malformed);
  const auto& ours = options_.public_addresses;
  if (!ours.empty() && std::ranges::find_first_of(ours, token->terms.servers) == ours.end()) {
    return tl::unexpected(Drop::wrong_server);
  }
  // The tag is as good as random, and nobody but the issuer can choose it.
  return Ticket{std::move(*token), load<std::uint64_t>(Bytes(sealed.data).last(8).data()), sealed.expires};
}

OrDrop<void> Admission::claim(const Ticket& ticket, const std::optional<Address>& from, UnixSeconds unix_now) {
  using Claim = UsedTokens::Claim;
  auto& [mutex, claims, swept] = *options_.used_tokens;
  const std::lock_guard lock(mutex);
  if (std::exchange(swept, unix_now) != unix_now) {
    erase_where(claims, [&](const Claim& old) { return old.expires <= unix_now; });
  }
  if (const Claim* earlier = find_in(claims, ticket.token_id)) {
    if (!from || earlier->from != from) return tl::unexpected(Drop::token_reused);
    return {};
  }
  if (claims.size() >= claims_max) return tl::unexpected(Drop::overloaded);
  claims.emplace(ticket.token_id, Claim{ticket.expires, from});
  return {};
}

OrDrop<void> Admission::challenge(const Ticket& ticket, const Address& to, Instant now, DatagramBatch& out) {
  const Terms& terms = ticket.token.terms;
  const Handshake* running = find_in(handshakes_, to);
  if (running == nullptr && handshakes_.size() >= options_.handshakes_max) return tl::unexpected(Drop::overloaded);
  if (running == nullptr || running->token_id != ticket.token_id) {
    const std::chrono::seconds limit{
        std::min(static_cast<std::uint32_t>(terms.timeout_seconds), handshake_seconds_max)};
    handshakes_.insert_or_assign(
        to, Handshake{ticket.token_id, ticket.token.client_id, challenge_sequence_, now + limit, terms.timeout_seconds,
                      terms.client_to_server, terms.server_to_client});
  }
  Challenge body{};
  save(&body[0], challenge_sequence_);
  save(&body[challenge_token_at], ticket.token.client_id);
  save(&body[user_data_at], ticket.token.user_data);
  cipher::seal(challenge_key_, challenge_sequence_++, {}, MutableBytes(body).subspan(challenge_token_at));
  send(terms.server_to_client, to, PacketType::challenge, body, out);
  return {};
}

void Admission::deny(const Key& server_to_client, const Address& to, DatagramBatch& out) {
  send(server_to_client, to, PacketType::denied, {}, out);
}

void Admission::send(const Key& key, const Address& to, PacketType type, Bytes body, DatagramBatch& out) {
  Sealer{key, packet_sequence_++}.seal_copy(out.add(to), options_.authority.protocol_id, type, body);
}

OrDrop<Admission::Candidate> Admission::conclude(Datagram& datagram, const Header& header, Instant now) {
  const Handshake* handshake = find_in(handshakes_, datagram.peer);
  if (handshake == nullptr || header.type != PacketType::response || now > handshake->deadline) {
    return tl::unexpected(Drop::unknown_sender);
  }
  Link link{datagram.peer, handshake->timeout_seconds,    now,
            now,           {handshake->server_to_client}, {handshake->client_to_server}};
  const OrDrop<MutableBytes> body = link.opener.open(datagram, options_.authority.protocol_id, header);
  if (!body) return tl::unexpected(body.error());
  const auto sequence = load<std::uint64_t>(body->data());
  if (sequence < handshake->first_challenge) return tl::unexpected(Drop::replayed);
  if (!cipher::open(challenge_key_, sequence, {}, body->subspan(challenge_token_at))) {
    return tl::unexpected(Drop::forged);
  }
  const auto client_id = load<std::uint64_t>(&(*body)[challenge_token_at]);
  if (client_id != handshake->client_id) return tl::unexpected(Drop::forged);

  // The standard would let this address use the token again, but a second connection would repeat the first's nonces.
  const std::lock_guard lock(options_.used_tokens->mutex);
  if (auto* used = find_in(options_.used_tokens->claims, handshake->token_id)) used->from.reset();
  handshakes_.erase(datagram.peer);
  return Candidate{client_id, link, body->subspan(user_data_at, sizeof(UserData))};
}

void Admission::forget_stale_handshakes(Instant now) {
  if (now < next_handshake_sweep_) return;
  next_handshake_sweep_ = now + std::chrono::seconds{1};
  erase_where(handshakes_, [&](const Handshake& handshake) { return now > handshake.deadline; });
}

}  // namespace worldhold::netcode
