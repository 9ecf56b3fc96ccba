#pragma once

#include <thread>

#include "worldhold/net/http_server.hpp"
#include "worldhold/packs/fetcher.hpp"
#include "worldhold/server/server.hpp"

namespace worldhold::server {

/// Keeps clients told of the newest version of the world's assets: those of its own folder, which this publishes and
/// serves, or those on a CDN.
class AssetService {
 public:
  using Announce = std::function<void(const std::string& url, const assets::PublicKey& key, assets::Version version)>;

  [[nodiscard]] static Result<std::unique_ptr<AssetService>> start(const Settings& settings,
                                                                   const ServerOptions& options, Announce announce);
  AssetService(const ServerOptions& options, Announce announce);

  net::HttpRoute route() const;

 private:
  void publish_changes(const std::stop_token& stop);
  void follow(const std::stop_token& stop, packs::Fetcher& cdn, const std::string& url);
  /// Logs a problem once, however long it lasts.
  void report(const std::string& problem);

  const std::filesystem::path source_, published_;
  const std::function<void(std::string_view)> log_;
  const Announce announce_;
  std::string problem_;
  std::jthread thread_;
};

}  // namespace worldhold::server
