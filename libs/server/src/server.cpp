#include "worldhold/server/server.hpp"

#include <fmt/core.h>

#include <atomic>

#include "admin_service.hpp"
#include "asset_service.hpp"
#include "door.hpp"
#include "front.hpp"
#include "game_service.hpp"
#include "tick_thread.hpp"

namespace worldhold::server {
namespace {

using net::HttpRequest;
using net::HttpResponse;

constexpr auto stall_max = std::chrono::seconds(5);

class RunningServer final : public Server {
 public:
  RunningServer(World& world, Door door, std::unique_ptr<GameService> game, std::vector<EdgeThread::Sockets> sockets,
                const Address& address, const ServerOptions& options)
      : world_(world),
        address_(address),
        door_(std::move(door)),
        game_(std::move(game)),
        edges_(world, std::move(sockets), door_.authority(), metrics_),
        errands_(world, options.log),
        ticks_(world, frames_, edges_, errands_, metrics_) {}

  /// The address goes first, and then the calls under way end.
  ~RunningServer() override {
    const std::lock_guard lock(publishing_);
    published_ = false;
    admin_.close();
  }

  Result<void> open_http(Descriptor listener, const ServerOptions& options) {
    const auto announce = [this](const auto& url, const auto& key, auto version) {
      edges_.post([=](edge::Edge& edge) { edge.announce({url, key, version}); });
    };
    return start_tls(options)
        .and_then([&] { return AssetService::start(world_.settings(), options, announce); })
        .and_then([&](std::unique_ptr<AssetService> assets) {
          assets_ = std::move(assets);
          url_ = front_.url();
          const std::lock_guard lock(publishing_);
          published_ = true;
          return publish(options.folder);
        })
        .and_then([&] {
          std::vector<net::HttpRoute> all = routes();
          copy_to_end(all, options.routes);
          return net::HttpServer::start(
              std::move(listener), std::move(all),
              {.requests_per_second = address_.is_loopback() ? 0 : world_.settings().requests_per_second,
               .tls = front_.tls()});
        })
        .map([this](std::unique_ptr<net::HttpServer> http) { http_ = std::move(http); });
  }

  const std::string& url() const override { return url_; }

  std::vector<std::string> invites() const override { return front_.invites(); }

 private:
  Result<void> publish(const std::filesystem::path& folder) { return admin_.open(folder, front_.pinned_url()); }

  Result<void> start_tls(const ServerOptions& options) {
    const auto reloaded = [this, folder = options.folder, log = options.log](const Result<std::string>& key) {
      const std::lock_guard lock(publishing_);
      const auto used = key.and_then([&](const std::string&) { return published_ ? publish(folder) : Result<void>(); });
      log(used ? "the certificate is reloaded" : "the old certificate stays: " + used.error().message);
    };
    return front_.start_tls(options.folder, reloaded);
  }

  std::vector<net::HttpRoute> routes() {
    const auto own_site = [this](const HttpRequest& request) { return door_.check_origin(request); };
    const auto metrics = [this](const HttpRequest&) {
      return HttpResponse{200, metrics_.render(world_.status(), world_.costs()), "text/plain; version=0.0.4"};
    };
    const auto token_unless_private = [this](const HttpRequest& request) {
      return door_.is_local(request) ? std::nullopt : admin_.guard(request);
    };
    std::vector<net::HttpRoute> routes{
        {.path = "/healthz",
         .handler = [this](const HttpRequest&) { return health(); },
         .immediate = true,
         .in_the_clear = true},
        {.path = "/readyz",
         .handler = [this](const HttpRequest&) { return readiness(); },
         .immediate = true,
         .in_the_clear = true},
        {.path = "/metrics", .handler = metrics, .guard = token_unless_private, .immediate = true},
        {.method = "POST",
         .path = "/join",
         .handler = [this](const HttpRequest& request) { return door_.join(request); },
         .guard = own_site},
        {.path = "/play", .guard = own_site, .websockets = &edges_},
        assets_->route(),
    };
    copy_to_end(routes, admin_.routes());
    return routes;
  }

  /// Whether newcomers should be sent here.
  HttpResponse readiness() const {
    HttpResponse response = health();
    if (response.body == "ok\n" && !world_.takes_clients()) response.body = "it takes no players\n";
    if (response.body != "ok\n") response.status = 503;
    return response;
  }

  /// A server that cannot save is still alive: restarting it would only throw its players out.
  HttpResponse health() const {
    if (metrics_.stalled_for(std::chrono::steady_clock::now()) > stall_max) return {503, "stalled\n"};
    const Refusal refusing = world_.status().refusing;
    return {200, refusing == Refusal::none ? "ok\n" : fmt::format("read-only: {}\n", describe(refusing))};
  }

  // Each uses only those above it, and so is stopped before them.
  World& world_;
  const Address address_;
  std::string url_;
  std::mutex publishing_;
  bool published_ = false;  // Guarded by publishing_.
  Front front_{world_.settings(), address_};
  Door door_;
  Metrics metrics_;
  AdminService admin_{world_, metrics_};
  FramePool frames_;
  std::unique_ptr<GameService> game_;
  Edges edges_;
  Errands errands_;
  TickThread ticks_;
  std::unique_ptr<AssetService> assets_;

  std::unique_ptr<net::HttpServer> http_;
};

}  // namespace

Result<std::unique_ptr<Server>> Server::start(World& world, net::Port port, const ServerOptions& options) {
  if (options.is_public && !uses_tls(world.settings(), port.address) && !port.address.is_loopback())
    return fail(Errc::invalid_argument,
                "--public would send players' secrets in the clear, since the setting tls is \"off\"");
  auto door = Door::create(world, port.address, options.is_public);
  if (!door) return fail(door.error());
  auto sockets = Edges::open_sockets(world.settings(), std::move(port.udp));
  if (!sockets) return fail(sockets.error());
  auto game = options.runs_lua ? GameService::start(world, options) : nullptr;
  if (!game) return fail(game.error());
  if (!door->takes_guests(door->is_private()) && world.settings().guests == Guests::loopback) {
    options.log(
        R"(guests are refused, since the server is open to the network; --public or guests = "anywhere" lets them in)");
  }
  auto server = std::make_unique<RunningServer>(world, std::move(*door), std::move(*game), std::move(*sockets),
                                                port.address, options);
  if (const auto opened = server->open_http(std::move(port.listener), options); !opened) return fail(opened.error());
  return server;
}

}  // namespace worldhold::server
