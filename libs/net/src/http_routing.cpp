#include "http_routing.hpp"

#include <fmt/core.h>
#include <openssl/evp.h>
#include <openssl/sha.h>

#include <ctime>
#include <exception>

#include "http_text.hpp"

namespace worldhold::net {
namespace {

bool path_matches(std::string_view pattern, std::string_view path) {
  return pattern.ends_with('*') ? path.starts_with(pattern.substr(0, pattern.size() - 1)) : path == pattern;
}

/// A fault in one handler is no reason to stop the world.
template <class Function>
auto or_server_error(const Function& function, const HttpRequest& request) -> decltype(function(request)) {
  try {
    return function(request);
  } catch (const std::exception& error) {
    return plain_response(500, fmt::format("the server failed: {}", error.what()));
  }
}

/// Only someone who has typed the address is led on. A program would never notice that it had given its secret away.
HttpResponse insist_on_tls(const HttpRequest& request) {
  const auto host = find_field(request.headers, "Host");
  if (host && request.path == "/")
    return plain_response(307, "use https", {{"Location", fmt::format("https://{}/", *host)}});
  return plain_response(403, "this server takes https:// only");
}

std::string current_date() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  char text[32];
  return {text, std::strftime(text, sizeof text, "%a, %d %b %Y %T GMT", ::gmtime_r(&now, &parts))};
}

}  // namespace

tl::expected<const HttpRoute*, HttpResponse> choose_route(std::span<const HttpRoute> routes, const HttpRequest& request,
                                                          bool wants_websocket, bool has_tls) {
  std::string allowed;
  bool needs_websocket = false;
  for (const HttpRoute& route : routes) {
    if (!path_matches(route.path, request.path)) continue;
    if (route.websockets != nullptr && !wants_websocket) {
      needs_websocket = true;
    } else if (route.method == request.method || (route.method == "GET" && request.method == "HEAD")) {
      if (has_tls && !request.secure && !route.in_the_clear) return tl::unexpected(insist_on_tls(request));
      std::optional<HttpResponse> refusal = route.guard ? or_server_error(route.guard, request) : std::nullopt;
      if (refusal) return tl::unexpected(std::move(*refusal));
      return &route;
    } else if (allowed.find(route.method) == std::string::npos) {
      allowed += (allowed.empty() ? "" : ", ") + (route.method == "GET" ? "GET, HEAD" : route.method);
    }
  }
  if (needs_websocket)
    return tl::unexpected(plain_response(426, "this path takes WebSocket", {{"Upgrade", "websocket"}}));
  if (!allowed.empty()) return tl::unexpected(plain_response(405, "this path takes " + allowed, {{"Allow", allowed}}));
  return tl::unexpected(plain_response(404, "there is no such path"));
}

HttpResponse run_handler(const HttpRoute& route, const HttpRequest& request) {
  return or_server_error(route.handler, request);
}

HttpResponse answer_upgrade(const HttpRequest& request) {
  if (find_field(request.headers, "Sec-WebSocket-Version") != "13") {
    return plain_response(426, "this server speaks WebSocket version 13", {{"Sec-WebSocket-Version", "13"}});
  }
  std::string key(find_field(request.headers, "Sec-WebSocket-Key").value_or(""));
  if (key.size() != 24) return plain_response(400, "Sec-WebSocket-Key must be 16 bytes in Base64");
  key += "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";  // RFC 6455, section 4.2.2.
  std::uint8_t digest[SHA_DIGEST_LENGTH];
  std::uint8_t coded[29];
  const std::size_t size = EVP_EncodeBlock(coded, SHA1(bytes_of(key).data(), key.size(), digest), sizeof digest);
  return {.status = 101,
          .headers = {{"Upgrade", "websocket"}, {"Sec-WebSocket-Accept", std::string(text_of({coded, size}))}}};
}

HttpResponse body_too_large(const HttpRoute& route) {
  return plain_response(413, fmt::format("this path takes a body of at most {} bytes", route.body_bytes_max));
}

bool status_has_body(int status) { return status >= 200 && status != 204 && status != 304; }

std::string format_head(HttpResponse& response, std::string_view (*reason_of)(int status), bool keep_alive) {
  if (!fit_for_header(response.headers) || !fit_for_header({{"Content-Type", response.content_type}})) {
    response = plain_response(500, "the server failed: a header of its response held a line break");
  }
  const std::string_view connection = keep_alive ? "keep-alive" : "close";
  std::string head =
      fmt::format("HTTP/1.1 {} {}\r\nDate: {}\r\nConnection: {}\r\n", response.status, reason_of(response.status),
                  current_date(), response.status == 101 ? "Upgrade" : connection);
  if (status_has_body(response.status)) {
    head += fmt::format("Content-Type: {}\r\nContent-Length: {}\r\nX-Content-Type-Options: nosniff\r\n",
                        response.content_type, response.file ? response.file->size : response.body.size());
  }
  for (const auto& [name, value] : response.headers) head += fmt::format("{}: {}\r\n", name, value);
  return head + "\r\n";
}

}  // namespace worldhold::net
