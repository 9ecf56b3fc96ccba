#include "gateway.hpp"

#include "ticket.hpp"

namespace worldhold::server {
namespace {

static_assert(protocol::payload_bytes_max == netcode::payload_bytes_max);
constexpr int batches_per_exchange = 32;

}  // namespace

Gateway::Gateway(edge::Edge& edge, net::UdpSocket udp_socket, net::WebSockets& websockets,
                 const netcode::ServerOptions& options)
    : edge_(edge), udp_(std::move(udp_socket)), websockets_(websockets), netcode_(options) {}

Gateway::~Gateway() {
  netcode_.disconnect_all(outgoing_);
  udp_.send(outgoing_);
}

void Gateway::exchange(Instant now) {
  now_ = now;
  unix_now_ = unix_now();
  udp_.send(outgoing_);
  for (int batch = 0; batch < batches_per_exchange; ++batch) {
    const std::span<Datagram> arrived = udp_.receive(incoming_);
    for (Datagram& datagram : arrived) handle(datagram);
    udp_.send(outgoing_);
    if (arrived.size() < incoming_.size()) break;
  }
  for (int batch = 0; batch < batches_per_exchange; ++batch) {
    const auto events = websockets_.poll(now);
    for (const net::WebSocketEvent& event : events) handle(event);
    if (events.empty()) break;
  }
}

void Gateway::maintain(Instant now) {
  for (const netcode::Slot slot : netcode_.update(now, outgoing_)) lose({udp, slot});
  udp_.send(outgoing_);
}

void Gateway::handle(Datagram& datagram) {
  using Received = netcode::Received::Kind;
  const netcode::Received received = netcode_.receive(datagram, now_, unix_now_, outgoing_);
  if (received.kind == Received::payload) {
    edge_.receive(clients_[udp][received.slot], received.bytes);
  } else if (received.kind == Received::connected) {
    admit({udp, received.slot}, received.bytes);
  } else if (received.kind == Received::disconnected) {
    lose({udp, received.slot});
  }
}

void Gateway::handle(const net::WebSocketEvent& event) {
  const Route route{websocket, event.id};
  if (event.kind == net::WebSocketEvent::Kind::closed) return lose(route);
  if (event.kind != net::WebSocketEvent::Kind::message) return;
  websocket_bytes_received_ += event.message.size();
  if (client_at(route) != nobody) return edge_.receive(client_at(route), event.message);
  // The first message is the connect token.
  if (const auto ticket = netcode_.redeem(event.message, unix_now_)) {
    admit(route, *ticket);
  } else {
    websockets_.close(event.id, ticket.error().message);
  }
}

edge::ClientId& Gateway::client_at(Route route) {
  std::vector<edge::ClientId>& clients = clients_[route.kind];
  if (route.id >= clients.size()) clients.resize(route.id + 1, nobody);
  return clients[route.id];
}

void Gateway::admit(Route route, Bytes ticket) {
  const auto delivery = route.kind == websocket ? edge::Delivery::reliable : edge::Delivery::lossy;
  const edge::ClientId client = client_at(route) = edge_.connect(identity_in(ticket), delivery);
  if (client >= routes_.size()) routes_.resize(client + 1);
  routes_[client] = route;
}

void Gateway::lose(Route route) {
  if (const edge::ClientId client = std::exchange(client_at(route), nobody); client != nobody) edge_.disconnect(client);
}

MutableBytes Gateway::begin(edge::ClientId client) {
  const Route route = routes_[client];
  if (route.kind == udp) return netcode_.begin_payload(route.id, outgoing_);
  return websockets_.backed_up(route.id) ? MutableBytes() : websocket_payload_;
}

void Gateway::finish(edge::ClientId client, std::size_t size) {
  const Route route = routes_[client];
  if (route.kind == udp) {
    netcode_.finish_payload(route.id, size, now_, outgoing_);
    if (outgoing_.size() >= net::udp_batch_size) udp_.send(outgoing_);
  } else {
    websockets_.send(route.id, Bytes(websocket_payload_).first(size));
    websocket_bytes_sent_ += size;
  }
}

void Gateway::close(edge::ClientId client, std::string_view reason) {
  const Route route = routes_[client];
  client_at(route) = nobody;
  if (route.kind == udp) {
    netcode_.disconnect(route.id, outgoing_);
  } else {
    websockets_.close(route.id, reason);
  }
}

Traffic Gateway::traffic() const {
  return {udp_.counts(), websocket_bytes_received_, websocket_bytes_sent_, netcode_.drops()};
}

}  // namespace worldhold::server
