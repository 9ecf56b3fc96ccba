#include "worldhold/net/http.hpp"

#include <curl/curl.h>
#include <strings.h>

#include <algorithm>

#include "http_text.hpp"
#include "worldhold/base/error.hpp"

namespace worldhold::net {
namespace {

using CurlText = std::unique_ptr<char, void (*)(void*)>;

std::string url_decode(std::string_view text) {
  if (text.empty()) return {};  // libcurl takes a length of 0 to mean a C string.
  int size = 0;
  const CurlText decoded(curl_easy_unescape(nullptr, text.data(), static_cast<int>(text.size()), &size), curl_free);
  ensure(decoded != nullptr, "libcurl decodes a URL");
  return {decoded.get(), static_cast<std::size_t>(size)};
}

/// Removes and returns what comes before the separator, which goes too.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view head = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(head.size() + 1, text.size()));
  return head;
}

}  // namespace

bool same_ignoring_case(std::string_view a, std::string_view b) {
  return a.size() == b.size() && (a.empty() || ::strncasecmp(a.data(), b.data(), a.size()) == 0);
}

std::optional<std::string_view> find_field(const Fields& fields, std::string_view name) {
  for (const auto& [key, value] : fields) {
    if (same_ignoring_case(key, name)) return value;
  }
  return std::nullopt;
}

std::string url_encode(std::string_view text) {
  if (text.empty()) return {};
  const CurlText encoded(curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())), curl_free);
  ensure(encoded != nullptr, "libcurl encodes a URL");
  return encoded.get();
}

bool parse_target(std::string_view target, HttpRequest& request) {
  request.path = url_decode(take_until(target, '?'));
  std::string query(target);
  std::ranges::replace(query, '+', ' ');
  for (std::string_view rest = query; !rest.empty();) {
    std::string_view value = take_until(rest, '&');
    const std::string_view name = take_until(value, '=');
    if (!name.empty()) request.query.emplace_back(url_decode(name), url_decode(value));
  }
  return request.path.starts_with('/') && request.path.find('\0') == std::string::npos;
}

bool fit_for_header(const Fields& fields) {
  using namespace std::string_view_literals;
  return std::ranges::all_of(fields, [](const auto& field) {
    return !field.first.empty() && field.first.find_first_of("\r\n\0: "sv) == std::string::npos &&
           field.second.find_first_of("\r\n\0"sv) == std::string::npos;
  });
}

HttpResponse plain_response(int status, std::string_view line, Fields headers) {
  return {.status = status, .body = std::string(line) + '\n', .headers = std::move(headers)};
}

std::string url_with_path(std::string_view url, std::string_view path) {
  const std::string_view server = url.substr(0, url.find('#'));
  return std::string(server.substr(0, server.find_last_not_of('/') + 1)).append(path).append(url.substr(server.size()));
}

}  // namespace worldhold::net
