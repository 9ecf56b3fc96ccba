#pragma once

#include <gmock/gmock.h>
#include <sys/socket.h>

#include <string>

#include "sockets.hpp"
#include "worldhold/net/address.hpp"
#include "worldhold/net/http_client.hpp"
#include "worldhold/net/http_server.hpp"
#include "worldhold/net/port.hpp"
#include "worldhold/testing/support.hpp"

namespace worldhold::net {

using namespace std::chrono_literals;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using testing::message_of;
using testing::must;
using ::testing::StartsWith;

inline constexpr Address any_loopback_port = Address::v4({127, 0, 0, 1}, 0);

/// An HTTP server on a port of its own.
struct Site {
  explicit Site(std::vector<HttpRoute> routes, const HttpServerOptions& options = {})
      : port(must(bind_port(any_loopback_port))),
        server(must(HttpServer::start(std::move(port.listener), std::move(routes), options))) {}

  std::string url(std::string_view path) const { return "http://" + to_string(port.address) + std::string(path); }
  HttpResponse get(std::string_view path, Fields headers = {}) const {
    return must(HttpClient().send({.url = url(path), .headers = std::move(headers)}));
  }

  Port port;
  std::unique_ptr<HttpServer> server;
};

/// A TCP connection for bytes that a proper client would not send.
class RawClient {
 public:
  RawClient() : socket_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    const timeval patience{30, 0};
    ::setsockopt(socket_.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  }
  explicit RawClient(const Address& server) : RawClient() { connect(server); }

  void connect(const Address& server) {
    SocketAddress remote;
    if (::connect(socket_.get(), &remote.any, remote.assign(server, true)) != 0)
      throw std::runtime_error("no connection");
  }
  RawClient& send(std::string_view text) {
    ::send(socket_.get(), text.data(), text.size(), MSG_NOSIGNAL);
    return *this;
  }
  /// With no ending, reads until the server hangs up.
  std::string read_until(std::string_view ending = {}) {
    std::string text;
    while (ending.empty() || !text.ends_with(ending)) {
      char byte = 0;
      const ssize_t size = ::recv(socket_.get(), &byte, 1, 0);
      if (size < 0 && errno == EAGAIN) throw std::runtime_error("the server fell silent after: " + text);
      if (size <= 0) break;
      text += byte;
    }
    return text;
  }

 private:
  Descriptor socket_;
};

}  // namespace worldhold::net
