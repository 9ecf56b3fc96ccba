#include "worldhold/dial/udp_session.hpp"

namespace worldhold::dial {

Result<UdpSession> UdpSession::open(const netcode::Token& token, Instant now) {
  netcode::Client netcode(token, now);
  auto socket = net::UdpSocket::connect(netcode.server());
  if (!socket) return fail(socket.error());
  return UdpSession(std::move(*socket), std::move(netcode));
}

void UdpSession::close(UdpScratch& scratch) {
  netcode_.disconnect(scratch.outgoing);
  socket_.send(scratch.outgoing);
}

}  // namespace worldhold::dial
