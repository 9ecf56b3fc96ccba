#include "front.hpp"

#include "worldhold/files/files.hpp"
#include "worldhold/net/address.hpp"
#include "worldhold/world/layout.hpp"

namespace worldhold::server {

bool uses_tls(const Settings& settings, const Address& listening) {
  return settings.tls == Tls::on ||
         (settings.tls == Tls::automatic && (!listening.is_loopback() || !settings.tls_certificate_file.empty()));
}

Result<std::string> public_url(const Settings& settings, const Address& address) {
  if (!settings.public_url.empty()) return settings.public_url;
  if (!settings.public_address.empty() || !address.is_any()) {
    const bool secure = uses_tls(settings, address);
    std::string host = settings.public_address.empty() ? net::to_string(address) : settings.public_address;
    // As a browser writes its origin.
    if (host.ends_with(secure ? ":443" : ":80")) host.erase(host.rfind(':'));
    return (secure ? "https://" : "http://") + host;
  }
  return fail(Errc::invalid_argument,
              "a server of a cluster tells clients of the others, so it needs the setting public_address, or one "
              "address to listen on");
}

Result<void> Front::start_tls(const std::filesystem::path& folder,
                              std::function<void(const Result<std::string>&)> reloaded) {
  if (!uses_tls(settings_, listening_)) return {};
  const std::filesystem::path chain =
      has_own_certificate() ? folder / settings_.tls_certificate_file : world::Folder{folder}.certificate();
  const std::filesystem::path key = settings_.tls_key_file.empty() ? chain : folder / settings_.tls_key_file;
  std::error_code unknown;
  const bool is_there = has_own_certificate() || std::filesystem::exists(chain, unknown);
  return (is_there ? Result<void>() : replace_file(chain, bytes_of(net::make_certificate()), 0600))
      .and_then([&] {
        return net::TlsRelay::start({chain, key, std::move(reloaded)});
      })
      .map([this](std::unique_ptr<net::TlsRelay> relay) { tls_ = std::move(relay); });
}

std::vector<std::string> Front::invites() const {
  if (!settings_.public_url.empty()) return {settings_.public_url};
  if (!settings_.public_address.empty()) return {url_of(settings_.public_address, has_own_certificate())};
  std::vector<std::string> links;
  for (const Address& address : listening_.is_any() ? net::own_addresses(listening_.port) : std::vector{listening_})
    links.push_back(url_of(net::to_string(address), false));
  return links;
}

std::string Front::local_host() const {
  return net::to_string(listening_.is_any() ? Address::v4({127, 0, 0, 1}, listening_.port) : listening_);
}

std::string Front::url_of(const std::string& host, bool vouched_for) const {
  if (!tls_) return "http://" + host;
  return "https://" + host + (vouched_for ? "" : "/#key=" + tls_->key_hash());
}

}  // namespace worldhold::server
