#include "worldhold/server/server.hpp"

#include <fmt/core.h>

#include <atomic>

#include "asset_service.hpp"
#include "door.hpp"
#include "game_service.hpp"
#include "tick_thread.hpp"
#include "worldhold/net/address.hpp"

namespace worldhold::server {
namespace {

using net::HttpRequest;
using net::HttpResponse;

constexpr auto stall_max = std::chrono::seconds(5);

/// Where this machine's own programs reach a server that listens at `address`.
Address local_way_to(Address address) { return address.is_any() ? Address::v4({127, 0, 0, 1}, address.port) : address; }

class RunningServer final : public Server {
 public:
  RunningServer(World& world, Door door, std::unique_ptr<GameService> game, std::vector<EdgeThread::Sockets> sockets,
                const Address& address, const ServerOptions& options)
      : world_(world),
        url_("http://" + net::to_string(local_way_to(address))),
        door_(door),
        game_(std::move(game)),
        edges_(world, std::move(sockets), door_.authority(), metrics_),
        errands_(world, options.log),
        ticks_(world, frames_, edges_, errands_, metrics_) {}

  /// Commands that find no address wait for the world's lock, so that goes first, and then the calls under way end.
  ~RunningServer() override { std::atomic_store(&admin_access_, {}); }

  Result<void> open_http(net::Descriptor listener, const ServerOptions& options) {
    auto assets =
        AssetService::start(world_.settings(), options, [this](const auto& url, const auto& key, auto version) {
          edges_.post([=](edge::Edge& edge) { edge.announce({url, key, version}); });
        });
    if (!assets) return fail(assets.error());
    assets_ = std::move(*assets);
    auto access = AdminAccess::publish(options.folder, url_);
    if (!access) return fail(access.error());
    admin_access_ = std::move(*access);
    std::vector<net::HttpRoute> all = routes();
    all.insert(all.end(), options.routes.begin(), options.routes.end());
    auto http = net::HttpServer::start(std::move(listener), std::move(all));
    if (!http) return fail(http.error());
    http_ = std::move(*http);
    return {};
  }

  const std::string& url() const override { return url_; }

 private:
  std::vector<net::HttpRoute> routes() {
    const auto own_site = [this](const HttpRequest& request) { return door_.check_origin(request); };
    std::vector<net::HttpRoute> routes{
        {.path = "/healthz", .handler = [this](const HttpRequest&) { return health(); }, .immediate = true},
        {.path = "/metrics",
         .handler =
             [this](const HttpRequest&) {
               return HttpResponse{200, metrics_.render(world_.status(), world_.costs()), "text/plain; version=0.0.4"};
             },
         .immediate = true},
        {.method = "POST",
         .path = "/join",
         .handler = [this](const HttpRequest& request) { return door_.join(request); },
         .guard = own_site},
        {.path = "/play", .guard = own_site, .websockets = &edges_},
        assets_->route(),
    };
    for (const char* method : {"GET", "POST", "DELETE"}) {
      routes.push_back({.method = method,
                        .path = "/admin/*",
                        .handler = [this](const HttpRequest& request) { return admin(request); },
                        .guard = [this](const HttpRequest& request) { return check_admin_token(request); },
                        .body_bytes_max = admin_body_bytes_max});
    }
    return routes;
  }

  /// A server that cannot save is still alive: restarting it would only throw its players out.
  HttpResponse health() const {
    if (metrics_.stalled_for(std::chrono::steady_clock::now()) > stall_max) return {503, "stalled\n"};
    const Refusal refusing = world_.status().refusing;
    return {200, refusing == Refusal::none ? "ok\n" : fmt::format("read-only: {}\n", describe(refusing))};
  }

  std::optional<HttpResponse> check_admin_token(const HttpRequest& request) const {
    const auto access = std::atomic_load(&admin_access_);
    if (!access) return http_response(error_response({Errc::unavailable, "the server is stopping"}));
    if (access->admits(net::find_field(request.headers, "Authorization").value_or(""))) return std::nullopt;
    HttpResponse refusal =
        http_response(error_response({Errc::denied, "the admin API needs the token from the world's folder"}));
    refusal.status = 401;
    refusal.headers.emplace_back("WWW-Authenticate", "Bearer");
    return refusal;
  }

  HttpResponse admin(const HttpRequest& request) {
    return http_response(
        world_.admin({request.method, request.path, {request.query.begin(), request.query.end()}, request.body}));
  }

  // Each uses only those above it, and so is stopped before them.
  World& world_;
  std::string url_;
  Door door_;
  Metrics metrics_;
  FramePool frames_;
  std::unique_ptr<GameService> game_;
  Edges edges_;
  Errands errands_;
  TickThread ticks_;
  std::unique_ptr<AssetService> assets_;
  std::shared_ptr<const AdminAccess> admin_access_;
  std::unique_ptr<net::HttpServer> http_;
};

}  // namespace

Result<std::string> public_url(const Settings& settings, const Address& address) {
  if (!settings.public_address.empty()) return "http://" + settings.public_address;
  if (!address.is_any()) return "http://" + net::to_string(address);
  return fail(Errc::invalid_argument,
              "a server of a cluster tells clients of the others, so it needs the setting public_address, or one "
              "address to listen on");
}

Result<std::unique_ptr<Server>> Server::start(World& world, net::Port port, const ServerOptions& options) {
  auto door = Door::create(world, port.address);
  if (!door) return fail(door.error());
  auto sockets = Edges::open_sockets(world.settings(), std::move(port.udp));
  if (!sockets) return fail(sockets.error());
  auto game = options.runs_lua ? GameService::start(world, options) : nullptr;
  if (!game) return fail(game.error());
  if (!door->takes_guests() && world.settings().guests == Guests::loopback) {
    options.log(
        "guests are refused, since their secrets would cross the network in the clear; to allow that, set guests = "
        "\"anywhere\"");
  }
  auto server =
      std::make_unique<RunningServer>(world, *door, std::move(*game), std::move(*sockets), port.address, options);
  if (const auto opened = server->open_http(std::move(port.listener), options); !opened) return fail(opened.error());
  return server;
}

}  // namespace worldhold::server
