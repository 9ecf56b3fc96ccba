#pragma once

#include <array>
#include <vector>

#include "worldhold/edge/edge.hpp"
#include "worldhold/net/udp.hpp"
#include "worldhold/net/websockets.hpp"
#include "worldhold/netcode/server.hpp"
#include "worldhold/protocol/datagram.hpp"

namespace worldhold::server {

struct Traffic {
  net::UdpCounts udp;
  std::uint64_t websocket_bytes_received = 0, websocket_bytes_sent = 0;
  netcode::DropCounts drops{};
};

/// Carries an edge's payloads over UDP and over WebSockets, and tells it who comes and goes. For the edge's thread
/// alone.
class Gateway final : public edge::Transport {
 public:
  Gateway(edge::Edge& edge, net::UdpSocket udp, net::WebSockets& websockets, const netcode::ServerOptions& options);
  Gateway(const Gateway&) = delete;
  Gateway& operator=(const Gateway&) = delete;
  /// Tells the UDP clients that the server has gone.
  ~Gateway();

  /// Sends what is waiting, and gives the edge what has arrived, up to a bound so that a flood cannot stop the ticks.
  void exchange(Instant now);
  /// Keep-alives and timeouts.
  void maintain(Instant now);

  MutableBytes begin(edge::ClientId client) override;
  void finish(edge::ClientId client, std::size_t size) override;
  void close(edge::ClientId client, std::string_view reason) override;

  int udp_descriptor() const { return udp_.descriptor(); }
  int websockets_descriptor() const { return websockets_.descriptor(); }
  Traffic traffic() const;

 private:
  static constexpr edge::ClientId nobody = UINT32_MAX;
  enum Kind : std::uint8_t { udp, websocket };
  struct Route {
    Kind kind = udp;
    std::uint32_t id = 0;  // A netcode slot or a WebSocket.
  };

  void handle(Datagram& datagram);
  void handle(const net::WebSocketEvent& event);
  void admit(Route route, Bytes ticket);
  void lose(Route route);
  edge::ClientId& client_at(Route route);

  edge::Edge& edge_;
  net::UdpSocket udp_;
  net::WebSockets& websockets_;
  netcode::Server netcode_;
  std::vector<Route> routes_;                           // By client.
  std::array<std::vector<edge::ClientId>, 2> clients_;  // By kind and id.

  Instant now_;
  netcode::UnixSeconds unix_now_ = 0;
  std::vector<Datagram> incoming_{net::udp_batch_size};
  DatagramBatch outgoing_;
  std::array<std::uint8_t, protocol::payload_bytes_max> websocket_payload_{};
  std::uint64_t websocket_bytes_received_ = 0, websocket_bytes_sent_ = 0;
};

}  // namespace worldhold::server
