#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "metrics.hpp"
#include "worldhold/net/http_server.hpp"
#include "worldhold/world/world.hpp"

namespace worldhold::server {

/// Puts the admin API, with the console's map and charts, behind its tokens. Any thread may call it.
class AdminService {
 public:
  AdminService(World& world, const Metrics& metrics) : world_(world), metrics_(metrics) {}

  /// Tells the world's commands where to call. Again, it keeps the token.
  [[nodiscard]] Result<void> open(const std::filesystem::path& folder, const std::string& url);
  /// Commands that find no address wait for the world's lock.
  void close();

  std::vector<net::HttpRoute> routes();
  /// Refuses a request without a good token.
  std::optional<net::HttpResponse> guard(const net::HttpRequest& request) const;

 private:
  Result<Caller> identify(const net::HttpRequest& request) const;
  Result<AdminResponse> answer(const net::HttpRequest& request);
  Result<AdminResponse> draw_tile(const AdminRequest& request);

  World& world_;
  const Metrics& metrics_;
  std::shared_ptr<const AdminAccess> access_;
  std::mutex drawing_;
};

}  // namespace worldhold::server
