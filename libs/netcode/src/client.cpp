#include "worldhold/netcode/client.hpp"

#include <algorithm>

#include "cipher.hpp"
#include "link.hpp"

namespace worldhold::netcode {

std::string_view describe(ClientState state) {
  switch (state) {
    case ClientState::requesting:
    case ClientState::responding:
      return "connecting";
    case ClientState::connected:
      return "connected";
    case ClientState::disconnected:
      return "the connection was closed";
    case ClientState::denied:
      return "the server is full";
    case ClientState::token_expired:
      return "the connect token expired before a server took it";
    case ClientState::request_timed_out:
      return "the server did not answer over UDP: check its public address, and any firewall on the way";
    case ClientState::response_timed_out:
      return "the server stopped answering during the handshake";
    case ClientState::timed_out:
      break;
  }
  return "the server stopped answering";
}

struct Client::State {
  /// Kept only until connected.
  struct Handshake {
    Token token;
    Instant started;
    std::size_t next_server = 0;
    Challenge challenge{};
  };

  void enter(ClientState next, Instant now) {
    state = next;
    link.last_received = now;
    link.last_sent = now - resend_interval;
  }

  /// The sequence number runs on, since every server gets the same key.
  void try_next_server(ClientState otherwise, Instant now) {
    const std::vector<Address>& servers = handshake->token.terms.servers;
    if (handshake->next_server == servers.size()) {
      state = otherwise;
      return;
    }
    link.peer = servers[handshake->next_server++];
    enter(ClientState::requesting, now);
  }

  bool expects(PacketType type) const {
    switch (state) {
      case ClientState::requesting:
        return type == PacketType::denied || type == PacketType::challenge;
      case ClientState::responding:
        return type == PacketType::denied || type == PacketType::keep_alive;
      case ClientState::connected:
        return type >= PacketType::keep_alive;
      default:
        return false;
    }
  }

  OrDrop<Bytes> receive(Datagram& datagram, Instant now) {
    if (datagram.peer != link.peer) return tl::unexpected(Drop::unknown_sender);
    const OrDrop<Header> header = read_header(datagram);
    if (!header) return tl::unexpected(header.error());
    if (!expects(header->type)) return tl::unexpected(Drop::redundant);
    const OrDrop<MutableBytes> body = link.opener.open(datagram, protocol_id, *header);
    if (!body) return tl::unexpected(body.error());
    link.last_received = now;
    if (header->type == PacketType::payload) return *body;

    if (header->type == PacketType::denied) {
      try_next_server(ClientState::denied, now);
    } else if (header->type == PacketType::challenge) {
      handshake->challenge = load<Challenge>(body->data());
      enter(ClientState::responding, now);
    } else if (header->type == PacketType::disconnect) {
      state = ClientState::disconnected;
    } else if (state == ClientState::responding) {
      enter(ClientState::connected, now);
      handshake.reset();
    }
    return Bytes{};
  }

  void check_deadlines(Instant now) {
    if (state == ClientState::connected) {
      if (link.timed_out(now)) state = ClientState::timed_out;
      return;
    }
    // Counted from the start, because the client's calendar clock may be wrong.
    const auto waited = std::chrono::duration_cast<std::chrono::seconds>(now - handshake->started).count();
    if (static_cast<UnixSeconds>(waited) >= handshake->token.sealed.expires - handshake->token.created) {
      state = ClientState::token_expired;
    } else if (link.timed_out(now)) {
      try_next_server(
          state == ClientState::requesting ? ClientState::request_timed_out : ClientState::response_timed_out, now);
    }
  }

  Link link;
  std::uint64_t protocol_id = 0;
  ClientState state = ClientState::requesting;
  std::unique_ptr<Handshake> handshake;
  DropCounts drops{};
};

Client::Client(const Token& token, Instant now) : state_(std::make_unique<State>()) {
  cipher::prepare();
  state_->link.timeout_seconds = token.terms.timeout_seconds;
  state_->link.sealer.key = token.terms.client_to_server;
  state_->link.opener.key = token.terms.server_to_client;
  state_->protocol_id = token.sealed.protocol_id;
  state_->handshake = std::make_unique<State::Handshake>(State::Handshake{token, now});
  state_->try_next_server(ClientState::disconnected, now);
}
Client::Client(Client&&) noexcept = default;
Client& Client::operator=(Client&&) noexcept = default;
Client::~Client() = default;

Bytes Client::receive(Datagram& datagram, Instant now) {
  const OrDrop<Bytes> payload = state_->receive(datagram, now);
  if (!payload) ++state_->drops[static_cast<std::size_t>(payload.error())];
  return payload.value_or(Bytes{});
}

void Client::update(Instant now, DatagramBatch& out) {
  if (!ended()) state_->check_deadlines(now);
  Link& link = state_->link;
  if (ended() || !link.owes_packet(now)) return;
  link.last_sent = now;
  if (state() == ClientState::requesting) {
    write_request(out.add(link.peer), state_->handshake->token.sealed);
  } else if (state() == ClientState::responding) {
    link.sealer.seal_copy(out.add(link.peer), state_->protocol_id, PacketType::response, state_->handshake->challenge);
  } else {
    link.send_keep_alive(state_->protocol_id, {}, out);
  }
}

MutableBytes Client::begin_payload(DatagramBatch& out) {
  ensure(state() == ClientState::connected, "the client is connected");
  return state_->link.begin_payload(out);
}

void Client::finish_payload(std::size_t size, Instant now, DatagramBatch& out) {
  state_->link.finish_payload(state_->protocol_id, size, now, out);
}

void Client::disconnect(DatagramBatch& out) {
  if (ended()) return;
  // While we respond, the server may already have given us a slot.
  if (state() != ClientState::requesting) state_->link.send_disconnect(state_->protocol_id, out);
  state_->state = ClientState::disconnected;
}

ClientState Client::state() const { return state_->state; }
const Address& Client::server() const { return state_->link.peer; }
const DropCounts& Client::drops() const { return state_->drops; }

}  // namespace worldhold::netcode
