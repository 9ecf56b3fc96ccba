#include "sockets.hpp"

#include <fmt/core.h>

#include <pthread.h>
#include <cerrno>
#include <csignal>
#include <system_error>

#include "worldhold/net/address.hpp"

namespace worldhold::net {

tl::unexpected<Error> system_failure(std::string_view action) {
  const int cause = errno;
  const std::string message = fmt::format("cannot {}: {}", action, std::generic_category().message(cause));
  if (cause == EMFILE) return fail(Errc::unavailable, message + " (raise the limit with `ulimit -n`)");
  return fail(Errc::io, message);
}

Result<Descriptor> open_socket(const Address& address, int type) {
  Descriptor socket(::socket(address.is_v4() ? AF_INET : AF_INET6, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!socket) return system_failure(address.is_v4() ? "open a socket" : "open an IPv6 socket");
  return socket;
}

Result<Descriptor> bound_socket(const Address& address, int type, bool shared) {
  Result<Descriptor> socket = open_socket(address, type);
  if (!socket) return socket;
  if (!address.is_v4()) set_option(*socket, IPPROTO_IPV6, IPV6_V6ONLY, 0);
  // On TCP this only overlooks a dead server's connections. On UDP it would let two servers share the port.
  if (type == SOCK_STREAM) set_option(*socket, SOL_SOCKET, SO_REUSEADDR, 1);

  if (shared) set_option(*socket, SOL_SOCKET, SO_REUSEPORT, 1);
  const std::string action = "listen on " + to_string(address);
  SocketAddress local;
  if (::bind(socket->get(), &local.any, local.assign(address, true)) == 0 &&
      (type != SOCK_STREAM || ::listen(socket->get(), SOMAXCONN) == 0)) {
    return socket;
  }
  switch (errno) {
    case EADDRINUSE:
      return fail(Errc::conflict,
                  fmt::format("cannot {}: {} port {} is already in use; stop what holds it, or choose another", action,
                              type == SOCK_STREAM ? "TCP" : "UDP", address.port));
    case EADDRNOTAVAIL:
      return fail(Errc::invalid_argument, fmt::format("cannot {}: this machine does not have that address", action));
    default:
      return system_failure(action);
  }
}

bool set_option(const Descriptor& socket, int level, int name, int value) {
  return ::setsockopt(socket.get(), level, name, &value, sizeof value) == 0;
}

void name_and_shield_thread(const char* name) {
  ::pthread_setname_np(::pthread_self(), name);
  sigset_t broken_pipe;
  ::sigemptyset(&broken_pipe);
  ::sigaddset(&broken_pipe, SIGPIPE);
  ::pthread_sigmask(SIG_BLOCK, &broken_pipe, nullptr);
}

}  // namespace worldhold::net
