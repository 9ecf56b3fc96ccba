#include "curl_proxy.hpp"

#include "http_text.hpp"
#include "worldhold/net/address.hpp"

namespace worldhold::net {

bool names_this_machine(CURLU* url) {
  char* part = nullptr;
  if (curl_url_get(url, CURLUPART_HOST, &part, 0) != CURLUE_OK) return false;
  std::string host = part;
  curl_free(part);
  if (host.ends_with('.')) host.pop_back();
  if (same_ignoring_case(host.substr(host.rfind('.') + 1), "localhost")) return true;
  // Names are left to the proxy, which may be the only one that can look them up.
  if (!host.starts_with('[') && host.find_first_not_of("0123456789.") != std::string::npos) return false;
  const Result<Address> address = resolve(host + ":0");
  return address && (address->is_loopback() || address->is_any());
}

}  // namespace worldhold::net
