#include "worldhold/net/udp.hpp"

#include <poll.h>

#include <algorithm>
#include <cerrno>

#include "sockets.hpp"
#include "worldhold/net/address.hpp"

namespace worldhold::net {
namespace {

/// A tick's datagrams for 10,000 clients, as the kernel counts them once it has doubled this.
constexpr int kernel_buffer_bytes = 16 << 20;

/// The arguments of one recvmmsg or sendmmsg. Only the entries that are used get written.
struct Messages {
  void point(std::size_t index, Datagram& datagram, std::size_t size, socklen_t name_size) {
    parts[index] = {datagram.data.data(), size};
    headers[index].msg_hdr = {.msg_name = name_size > 0 ? &names[index] : nullptr,
                              .msg_namelen = name_size,
                              .msg_iov = &parts[index],
                              .msg_iovlen = 1};
  }

  mmsghdr headers[udp_batch_size];
  iovec parts[udp_batch_size];
  SocketAddress names[udp_batch_size];
};

}  // namespace

Result<UdpSocket> UdpSocket::bind(const Address& local) { return for_server(bound_socket(local, SOCK_DGRAM), local); }

Result<UdpSocket> UdpSocket::share() const {
  // Set only now, so that the first bind has failed if another server has the port.
  set_option(socket_, SOL_SOCKET, SO_REUSEPORT, 1);
  return for_server(bound_socket(local_address(), SOCK_DGRAM, true), local_address());
}

Result<UdpSocket> UdpSocket::for_server(Result<Descriptor> socket, const Address& local) {
  if (!socket) return fail(socket.error());
  // The forcing options need a privilege; the others stop at net.core.rmem_max and wmem_max.
  for (const auto& [forced, capped] : {std::pair{SO_RCVBUFFORCE, SO_RCVBUF}, {SO_SNDBUFFORCE, SO_SNDBUF}}) {
    if (!set_option(*socket, SOL_SOCKET, forced, kernel_buffer_bytes)) {
      set_option(*socket, SOL_SOCKET, capped, kernel_buffer_bytes);
    }
  }
  // Our datagrams need no fragments. Saying so spares the kernel drawing an IP id for each, and makes it ignore
  // forged reports of a small path.
  set_option(*socket, IPPROTO_IP, IP_MTU_DISCOVER, IP_PMTUDISC_PROBE);
  return UdpSocket(std::move(*socket), local.is_v4(), false);
}

Result<UdpSocket> UdpSocket::connect(const Address& server) {
  Result<Descriptor> socket = open_socket(server, SOCK_DGRAM);
  if (!socket) return fail(socket.error());
  const std::string action = "connect to " + to_string(server);
  SocketAddress remote;
  if (::connect(socket->get(), &remote.any, remote.assign(server, true)) != 0) return system_failure(action);
  return UdpSocket(std::move(*socket), server.is_v4(), true);
}

std::span<Datagram> UdpSocket::receive(std::span<Datagram> room) {
  Messages messages;
  const std::size_t most = std::min(room.size(), udp_batch_size);
  for (std::size_t i = 0; i < most; ++i) messages.point(i, room[i], datagram_bytes_max, sizeof(SocketAddress));
  int count = ::recvmmsg(descriptor(), messages.headers, most, 0, nullptr);
  // The bounce of an earlier datagram is reported once, ahead of what is waiting.
  if (count < 0 && errno != EAGAIN) count = ::recvmmsg(descriptor(), messages.headers, most, 0, nullptr);
  for (int i = 0; i < count; ++i) {
    const mmsghdr& header = messages.headers[i];
    room[i].peer = messages.names[i].address();
    room[i].size = (header.msg_hdr.msg_flags & MSG_TRUNC) != 0 ? 0 : static_cast<std::uint16_t>(header.msg_len);
    ++counts_.datagrams_received;
    counts_.bytes_received += header.msg_len;
  }
  return room.first(std::max(count, 0));
}

void UdpSocket::send(DatagramBatch& batch) {
  Messages messages;
  bool may_wait = !connected_;
  for (std::span<Datagram> rest(batch); !rest.empty();) {
    const std::size_t most = std::min(rest.size(), udp_batch_size);
    for (std::size_t i = 0; i < most; ++i) {
      messages.point(i, rest[i], rest[i].size, connected_ ? 0 : messages.names[i].assign(rest[i].peer, v4_));
    }
    const int sent = ::sendmmsg(descriptor(), messages.headers, most, 0);
    if (sent > 0) {
      counts_.datagrams_sent += sent;
      for (const Datagram& datagram : rest.first(sent)) counts_.bytes_sent += datagram.size;
      rest = rest.subspan(sent);
    } else if (errno == EAGAIN && std::exchange(may_wait, false)) {
      // A tick's burst can outrun the network card. Dropping at once would starve the same clients each tick.
      pollfd writable{descriptor(), POLLOUT, 0};
      ::poll(&writable, 1, 1);
    } else {
      ++counts_.send_failures;
      rest = rest.subspan(1);
    }
  }
  batch.clear();
}

Address UdpSocket::local_address() const {
  SocketAddress local{};
  socklen_t size = sizeof local;
  ensure(::getsockname(descriptor(), &local.any, &size) == 0, "the socket is open");
  return local.address();
}

std::size_t UdpSocket::receive_buffer_bytes() const {
  int bytes = 0;
  socklen_t size = sizeof bytes;
  ensure(::getsockopt(descriptor(), SOL_SOCKET, SO_RCVBUF, &bytes, &size) == 0, "the socket is open");
  return bytes;
}

}  // namespace worldhold::net
