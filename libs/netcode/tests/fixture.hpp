#pragma once

#include <gtest/gtest.h>

#include <numeric>
#include <string>

#include "worldhold/netcode/client.hpp"
#include "worldhold/netcode/server.hpp"
#include "worldhold/testing/support.hpp"

namespace worldhold::netcode {

using namespace std::chrono_literals;
using testing::message_of;
using testing::must;
using Kind = Received::Kind;

inline constexpr Address server_address = Address::v4({192, 0, 2, 1}, 7000);

inline Address client_address(int number) {
  return Address::v4({198, 51, 100, static_cast<std::uint8_t>(number >> 16)}, static_cast<std::uint16_t>(number));
}

/// A server, and a network that the test runs by hand.
struct Rig {
  explicit Rig(std::uint32_t clients_max = 100'000, std::uint32_t handshakes_max = 100)
      : server({authority, {server_address}, clients_max, handshakes_max}) {}

  Buffer token(std::uint8_t mark = 0, std::vector<Address> servers = {server_address}) const {
    TokenRequest request{std::move(servers)};
    request.user_data.fill(mark);
    return issue_token(authority, request, unix_now);
  }
  Client client(const Buffer& bytes) const { return {must(parse_token(bytes)), now}; }

  /// The one datagram that the client sends next.
  Datagram next_from(Client& sender) const {
    DatagramBatch sent;
    sender.update(now, sent);
    if (sent.size() != 1) throw std::runtime_error("expected one datagram");
    return sent.back();
  }
  Datagram payload_from(Client& sender, std::string_view text) const {
    DatagramBatch sent;
    std::memcpy(sender.begin_payload(sent).data(), text.data(), text.size());
    sender.finish_payload(text.size(), now, sent);
    return sent.back();
  }
  void send_payload(Slot slot, std::string_view text) {
    std::memcpy(server.begin_payload(slot, out).data(), text.data(), text.size());
    server.finish_payload(slot, text.size(), now, out);
  }

  Received to_server(const Datagram& datagram, const Address& from) {
    arrived = datagram;
    arrived.peer = from;
    return server.receive(arrived, now, unix_now, out);
  }
  /// Delivers all that the server has sent, and returns its payloads, joined.
  std::string to_client(Client& receiver) {
    std::string payloads;
    for (Datagram& datagram : out) {
      datagram.peer = server_address;
      payloads += text_of(receiver.receive(datagram, now));
    }
    out.clear();
    return payloads;
  }
  Received step(Client& peer, const Address& from) {
    const Received received = to_server(next_from(peer), from);
    to_client(peer);
    return received;
  }
  Received connect(Client& peer, const Address& from) {
    step(peer, from);
    return step(peer, from);
  }

  std::uint64_t dropped(Drop reason) const { return server.drops()[static_cast<std::size_t>(reason)]; }
  std::uint64_t dropped() const { return std::reduce(server.drops().begin(), server.drops().end()); }

  Authority authority{0x1122334455667788, random_key()};
  Server server;
  Instant now = Instant{} + 1h;
  UnixSeconds unix_now = 1'800'000'000;
  DatagramBatch out;
  Datagram arrived;
};

}  // namespace worldhold::netcode
