#pragma once

#include "worldhold/net/tls.hpp"
#include "worldhold/server/server.hpp"

namespace worldhold::server {

bool uses_tls(const Settings& settings, const Address& listening);

/// How the server shows itself to the outside: its certificate, if it has one, and its URLs.
class Front {
 public:
  Front(const Settings& settings, const Address& listening) : settings_(settings), listening_(listening) {}

  /// Makes a certificate if the world needs one and has none. `reloaded` is called from another thread.
  [[nodiscard]] Result<void> start_tls(const std::filesystem::path& folder,
                                       std::function<void(const Result<std::string>&)> reloaded);
  /// Null without TLS.
  net::TlsRelay* tls() const { return tls_.get(); }

  /// See Server.
  std::string url() const { return url_of(local_host(), has_own_certificate()); }
  std::vector<std::string> invites() const;
  /// For commands on this machine, which the certificate's names do not cover.
  std::string pinned_url() const { return url_of(local_host(), false); }

 private:
  bool has_own_certificate() const { return !settings_.tls_certificate_file.empty(); }
  std::string local_host() const;
  /// Unless `vouched_for` by the certificate's issuer, it names the key.
  std::string url_of(const std::string& host, bool vouched_for) const;

  const Settings& settings_;
  const Address listening_;
  std::unique_ptr<net::TlsRelay> tls_;
};

}  // namespace worldhold::server
