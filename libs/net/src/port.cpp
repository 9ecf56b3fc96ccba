#include "worldhold/net/port.hpp"

#include "sockets.hpp"

namespace worldhold::net {

Result<Port> bind_port(const Address& address) {
  // The kernel picks a number that is free for UDP, which TCP may have given away.
  for (int tries_left = address.port == 0 ? 100 : 0;; --tries_left) {
    Result<UdpSocket> udp = UdpSocket::bind(address);
    if (!udp) return fail(udp.error());
    const Address chosen = udp->local_address();
    Result<Descriptor> listener = bound_socket(chosen, SOCK_STREAM);
    if (listener) return Port{chosen, std::move(*udp), std::move(*listener)};
    if (listener.error().code != Errc::conflict || tries_left == 0) return fail(listener.error());
  }
}

}  // namespace worldhold::net
