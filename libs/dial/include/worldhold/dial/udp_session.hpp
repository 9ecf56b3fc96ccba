#pragma once

#include <array>

#include "worldhold/net/udp.hpp"
#include "worldhold/netcode/client.hpp"

namespace worldhold::dial {

/// Working memory, which all the sessions of one thread may share.
struct UdpScratch {
  std::array<Datagram, 4> incoming;
  DatagramBatch outgoing;
};

/// One netcode connection on a socket of its own. It never blocks. One thread at a time.
class UdpSession {
 public:
  [[nodiscard]] static Result<UdpSession> open(const netcode::Token& token, Instant now);

  /// Hands each payload that has arrived to `take(Bytes)`.
  template <class Take>
  void receive(UdpScratch& scratch, Instant now, Take&& take) {
    for (std::size_t count = scratch.incoming.size(); count == scratch.incoming.size();) {
      const std::span<Datagram> arrived = socket_.receive(scratch.incoming);
      count = arrived.size();
      for (Datagram& datagram : arrived) {
        if (const Bytes payload = netcode_.receive(datagram, now); !payload.empty()) take(payload);
      }
    }
  }

  /// Call it each tick. Once connected it sends what `fill(MutableBytes)` writes, whose size that returns.
  template <class Fill>
  void send(UdpScratch& scratch, Instant now, Fill&& fill) {
    if (connected()) netcode_.finish_payload(fill(netcode_.begin_payload(scratch.outgoing)), now, scratch.outgoing);
    netcode_.update(now, scratch.outgoing);
    socket_.send(scratch.outgoing);
  }

  /// Tells the server, so that it need not wait for a timeout.
  void close(UdpScratch& scratch);

  bool connected() const { return netcode_.state() == netcode::ClientState::connected; }
  /// Readable when a datagram has arrived.
  int descriptor() const { return socket_.descriptor(); }
  bool ended() const { return netcode_.ended(); }
  netcode::ClientState state() const { return netcode_.state(); }
  const net::UdpCounts& counts() const { return socket_.counts(); }

 private:
  UdpSession(net::UdpSocket socket, netcode::Client netcode)
      : socket_(std::move(socket)), netcode_(std::move(netcode)) {}

  net::UdpSocket socket_;
  netcode::Client netcode_;
};

}  // namespace worldhold::dial
