#pragma once

#include <optional>

#include "address_map.hpp"
#include "link.hpp"
#include "worldhold/netcode/server.hpp"

namespace worldhold::netcode {

/// All that comes before a client has a slot: its token, and the challenge that proves its address.
class Admission {
 public:
  /// A token that is authentic, current and meant for this server.
  struct Ticket {
    OpenedToken token;
    std::uint64_t token_id;
    UnixSeconds expires;
  };
  /// A client that has answered its challenge.
  struct Candidate {
    std::uint64_t client_id;
    Link link;
    Bytes user_data;
  };

  explicit Admission(const ServerOptions& options) : options_(options) {}

  OrDrop<Ticket> check(const SealedToken& sealed, UnixSeconds unix_now) const;
  /// Binds the token to one address, from which it may be repeated until it connects; with none, uses it up.
  OrDrop<void> claim(const Ticket& ticket, const std::optional<Address>& from, UnixSeconds unix_now);

  OrDrop<void> challenge(const Ticket& ticket, const Address& to, Instant now, DatagramBatch& out);
  void deny(const Key& server_to_client, const Address& to, DatagramBatch& out);
  /// Ends the sender's handshake if this is its response.
  OrDrop<Candidate> conclude(Datagram& datagram, const Header& header, Instant now);

  void forget_stale_handshakes(Instant now);
  std::size_t handshakes() const { return handshakes_.size(); }

 private:
  struct Handshake {
    std::uint64_t token_id;
    std::uint64_t client_id;
    std::uint64_t first_challenge;
    Instant deadline;
    std::int32_t timeout_seconds;
    Key client_to_server;
    Key server_to_client;
  };

  void send(const Key& key, const Address& to, PacketType type, Bytes body, DatagramBatch& out);

  const ServerOptions& options_;
  Key challenge_key_ = random_key();
  std::uint64_t challenge_sequence_ = 0;
  // These packets share a key with the connection's, which count from 0, and with other servers'. None may share a
  // nonce.
  std::uint64_t packet_sequence_ = std::uint64_t{1} << 63 | load<std::uint64_t>(random_key().data()) >> 2;

  AddressMap<Handshake> handshakes_;
  Instant next_handshake_sweep_;
};

}  // namespace worldhold::netcode
