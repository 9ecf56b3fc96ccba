#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "worldhold/net/http_server.hpp"
#include "worldhold/net/port.hpp"
#include "worldhold/world/world.hpp"

namespace worldhold::server {

struct ServerOptions {
  /// The world's folder, where commands find the admin API.
  std::filesystem::path folder;
  /// For the operator. Called from any thread.
  std::function<void(std::string_view)> log = [](std::string_view) {};
  /// Served after the server's own, such as a game's page.
  std::vector<net::HttpRoute> routes;
  /// False for a world that has been given a game in C++, so that the folder's game/ is left alone.
  bool runs_lua = true;
  /// Guests may join from the network, unless the settings have none at all.
  bool is_public = false;
};

/// Where clients reach a server that listens at `address`, for ClusterOptions.
[[nodiscard]] Result<std::string> public_url(const Settings& settings, const Address& address);

/// Serves one open world on one port, on threads of its own, from start() until it is destroyed. Its clients are then
/// told, and the world is left for its owner to close.
class Server {
 public:
  [[nodiscard]] static Result<std::unique_ptr<Server>> start(World& world, net::Port port,
                                                             const ServerOptions& options);
  virtual ~Server() = default;

  /// For this machine, as in "http://127.0.0.1:7770". With a generated certificate it ends in "/#key=" and the key's
  /// hash.
  virtual const std::string& url() const = 0;
  /// Likewise, for each way in which others may reach it.
  virtual std::vector<std::string> invites() const = 0;
};

}  // namespace worldhold::server
