#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "worldhold/base/error.hpp"
#include "worldhold/base/time.hpp"
#include "worldhold/net/http.hpp"

namespace worldhold::net {

class TlsRelay;
class WebSocketTaker;

struct HttpRoute {
  /// GET also answers HEAD.
  std::string method = "GET";
  /// Matched whole, or as a prefix if it ends in `*`. The first route that matches is taken.
  std::string path;
  /// Runs on a worker, so several may run at once. An exception becomes a 500.
  std::function<HttpResponse(const HttpRequest&)> handler;
  /// Sees the request before its body is read, and refuses it by returning a response. It must not block.
  std::function<std::optional<HttpResponse>(const HttpRequest&)> guard;
  std::uint64_t body_bytes_max = 16 << 10;
  /// The handler never blocks, so it runs on the connections' thread and answers even when every worker is taken.
  bool immediate = false;
  /// In place of a handler: requests that pass the guard are upgraded and handed to this, which outlives the server.
  /// Requests that ask for no upgrade go on to later routes.
  WebSocketTaker* websockets = nullptr;
  /// It carries no secret, so a server with TLS also answers it without.
  bool in_the_clear = false;
  /// Its guard asks for a token, so requests that pass do not count against their address.
  bool unlimited = false;
};

struct HttpServerOptions {
  std::size_t workers = 8;
  /// At the limit a new connection replaces the one whose peer has stalled longest. WebSockets do not count.
  std::size_t connections_max = 1024;
  std::uint32_t header_bytes_max = 16 << 10;
  /// For a request's whole header, counted from the last response, and for each 64 KB of a body, in or out.
  /// Handlers have no limit.
  Duration timeout = std::chrono::seconds{30};
  /// From one address, which may use up ten seconds' worth at once. 0: no limit.
  std::uint32_t requests_per_second = 0;
  /// Unless null, it outlives the server.
  TlsRelay* tls = nullptr;
};

/// HTTP/1.1 on threads of its own.
class HttpServer {
 public:
  [[nodiscard]] static Result<std::unique_ptr<HttpServer>> start(Descriptor listener, std::vector<HttpRoute> routes,
                                                                 const HttpServerOptions& options = {});
  /// Waits for the handlers that are running, so make those return first. Requests not yet begun are dropped.
  virtual ~HttpServer() = default;
};

}  // namespace worldhold::net
