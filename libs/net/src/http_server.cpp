#include "worldhold/net/http_server.hpp"

#include <netinet/tcp.h>
#include <pthread.h>

#include <boost/asio/steady_timer.hpp>
#include <csignal>
#include <thread>

#include "http_session.hpp"
#include "sockets.hpp"

namespace worldhold::net {
namespace {

class AsioHttpServer final : public HttpServer {
 public:
  AsioHttpServer(Descriptor listener, std::vector<HttpRoute> routes, const HttpServerOptions& options)
      : context_{std::move(routes), options}, listener_(context_.io, listener.release()) {
    accept();
    close_the_stalled();
    thread_ = std::thread([this] {
      name_and_shield_thread("http");
      context_.io.run();
    });
  }

  // NOLINTNEXTLINE(bugprone-exception-escape): a server that cannot stop its threads has to end the process.
  ~AsioHttpServer() override {
    context_.workers.stop();
    context_.workers.join();
    // Behind the last handlers' responses.
    asio::post(context_.io, [this] { context_.io.stop(); });
    thread_.join();
  }

 private:
  using Timer = asio::basic_waitable_timer<std::chrono::steady_clock, asio::wait_traits<std::chrono::steady_clock>,
                                           asio::io_context::executor_type>;

  void after(Timer& timer, Duration delay, void (AsioHttpServer::*next)()) {
    timer.expires_after(delay);
    timer.async_wait([this, next](const AsioError& /*never_cancelled*/) { (this->*next)(); });
  }

  void accept() {
    SocketAddress peer{};
    socklen_t size = sizeof peer;
    Descriptor socket(::accept4(listener_.native_handle(), &peer.any, &size, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (socket) {
      admit(std::move(socket), peer.address());
      asio::post(context_.io, [this] { accept(); });
    } else if (errno == EAGAIN) {
      listener_.async_wait(AsioDescriptor::wait_read, [this](const AsioError& /*accept_sees_it*/) { accept(); });
    } else {
      // Most likely out of descriptors. The connection stays queued, so trying again at once would spin.
      after(accept_timer_, std::chrono::milliseconds{20}, &AsioHttpServer::accept);
    }
  }

  void admit(Descriptor socket, const Address& peer) {
    if (context_.sessions >= context_.options.connections_max) {
      if (context_.waiting.empty()) return;
      context_.waiting.front()->close();
    }
    set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
    AsioDescriptor stream(context_.io);
    AsioError error;
    stream.assign(socket.get(), error);
    if (error) return;
    socket.release();
    std::make_shared<HttpSession>(context_, std::move(stream), peer)->start();
  }

  void close_the_stalled() {
    const Instant now = std::chrono::steady_clock::now();
    const std::list<HttpSession*>& waiting = context_.waiting;
    while (!waiting.empty() && waiting.front()->deadline() <= now) waiting.front()->close();
    after(stall_timer_, waiting.empty() ? context_.options.timeout : waiting.front()->deadline() - now,
          &AsioHttpServer::close_the_stalled);
  }

  HttpContext context_;
  AsioDescriptor listener_;
  Timer accept_timer_{context_.io};
  Timer stall_timer_{context_.io};
  std::thread thread_;
};

}  // namespace

Result<std::unique_ptr<HttpServer>> HttpServer::start(Descriptor listener, std::vector<HttpRoute> routes,
                                                      const HttpServerOptions& options) {
  try {
    return std::make_unique<AsioHttpServer>(std::move(listener), std::move(routes), options);
  } catch (const std::runtime_error& error) {
    return fail(Errc::io, std::string("cannot start the HTTP server: ") + error.what());
  }
}

}  // namespace worldhold::net
