#include "worldhold/web/page_routes.hpp"

#include <fmt/core.h>

#include "worldhold/base/bytes.hpp"
#include "worldhold/net/http_files.hpp"

/// For each file its name and a zero, and then its plain and its gzipped bytes, each after a 32-bit size. An empty name
/// ends the list.
extern "C" const char worldhold_page_files[];

namespace worldhold::web {
namespace {

struct PageFile {
  std::string_view name, plain, gzipped;
};

std::string_view take_sized(const char*& at) {
  const auto size = load<std::uint32_t>(reinterpret_cast<const std::uint8_t*>(at));
  at += sizeof size + size;
  return {at - size, size};
}

std::string policy_for(const std::string& assets_url) {
  const std::string policy =
      "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; img-src 'self'; base-uri 'none'; "
      "form-action 'none'; frame-ancestors 'none'; connect-src 'self'";
  return policy + " " + assets_url.substr(0, assets_url.find_first_of("/; \r\n", std::strlen("https://")));
}

bool mentions(const net::HttpRequest& request, std::string_view header, std::string_view word) {
  return net::find_field(request.headers, header).value_or("").find(word) != std::string_view::npos;
}

net::HttpRoute route_for(const PageFile& file, const std::function<std::string()>& policy_now) {
  const std::hash<std::string_view> hash;
  const auto answer = [=, file_hash = hash(file.gzipped)](const net::HttpRequest& request) {
    // The page's files have to be of one version, so a browser asks about each of them at every visit. It keeps the
    // policy that came with its copy, which is why that is part of the tag.
    const std::string policy = policy_now();
    const std::string tag = fmt::format("\"{:x}\"", file_hash ^ hash(policy));
    net::HttpResponse response{.content_type = net::content_type_of(file.name),
                               .headers = {{"ETag", "W/" + tag},
                                           {"Cache-Control", "no-cache"},
                                           {"Vary", "Accept-Encoding"},
                                           {"Content-Security-Policy", policy}}};
    if (mentions(request, "If-None-Match", tag)) {
      response.status = 304;
    } else if (mentions(request, "Accept-Encoding", "gzip")) {
      response.headers.emplace_back("Content-Encoding", "gzip");
      response.body = file.gzipped;
    } else {
      response.body = file.plain;
    }
    return response;
  };
  const std::string_view path = file.name == "index.html" ? "" : file.name.substr(0, file.name.find(".html"));
  return {.path = fmt::format("/{}", path), .handler = answer, .immediate = true};
}

}  // namespace

std::vector<net::HttpRoute> page_routes(const std::string& assets_url,
                                        const std::function<std::vector<std::string>()>& other_servers) {
  const auto policy_now = [other_servers, fixed = policy_for(assets_url)] {
    std::string policy = fixed;
    for (const std::string& url : other_servers ? other_servers() : std::vector<std::string>())
      policy += fmt::format(" {} ws{}", url, url.substr(std::strlen("http")));
    return policy;
  };
  std::vector<net::HttpRoute> routes;
  for (const char* at = worldhold_page_files; *at != '\0';) {
    const std::string_view name = at;
    at += name.size() + 1;
    routes.push_back(route_for({name, take_sized(at), take_sized(at)}, policy_now));
  }
  return routes;
}

}  // namespace worldhold::web
