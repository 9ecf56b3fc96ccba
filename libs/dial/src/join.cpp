#include "worldhold/dial/join.hpp"

#include <nlohmann/json.hpp>

#include <iterator>
#include <sstream>
#include "worldhold/protocol/messages.hpp"

namespace worldhold::dial {

std::string random_secret() {
  std::string secret;
  for (const std::uint8_t byte : netcode::random_key()) secret += "abcdefghijklmnopqrstuvwxyz234567"[byte % 32];
  return secret;
}

Result<netcode::Token> fetch_token(net::HttpClient& http, std::string_view url, const Login& login,
                                   std::chrono::milliseconds timeout, std::vector<std::string>* others) {
  const std::string body = nlohmann::json{{"protocol", protocol::version},
                                          {"name", login.name},
                                          {"secret", login.secret},
                                          {"jwt", login.jwt},
                                          {"spawn", {login.spawn_x, login.spawn_z}}}
                               .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  const auto response = http.send({.method = "POST",
                                   .url = net::url_with_path(url, "/join"),
                                   .headers = {{"Content-Type", "application/json"}},
                                   .body = body,
                                   .timeout = timeout,
                                   .response_bytes_max = 64 << 10});
  if (!response) return fail(response.error());
  if (const auto listed = net::find_field(response->headers, "Worldhold-Servers"); listed && others != nullptr) {
    std::istringstream words{std::string(*listed)};
    others->assign(std::istream_iterator<std::string>(words), {});
    // A secret that was sent with TLS stays away from those without.
    if (url.starts_with("https://"))
      std::erase_if(*others, [](const std::string& other) { return !other.starts_with("https://"); });
  }
  if (response->status == 200) return netcode::parse_token(bytes_of(response->body));

  const auto refusal = nlohmann::json::parse(response->body, nullptr, false);
  const bool is_ours = refusal.contains("error") && refusal["error"].is_string();
  return fail(response->status >= 500 || response->status == 429 ? Errc::unavailable : Errc::denied,
              is_ours
                  ? refusal["error"].get<std::string>()
                  : std::string(url) + " answered " + std::to_string(response->status) + ": is it a Worldhold server?");
}

}  // namespace worldhold::dial
