#pragma once

#include <span>
#include <tl/expected.hpp>

#include "worldhold/net/http_server.hpp"

/// What the HTTP server decides, apart from how it reads and writes.
namespace worldhold::net {

/// From a request's header alone: the route that takes it, or the refusal.
tl::expected<const HttpRoute*, HttpResponse> choose_route(std::span<const HttpRoute> routes, const HttpRequest& request,
                                                          bool wants_websocket, bool has_tls);

HttpResponse run_handler(const HttpRoute& route, const HttpRequest& request);

/// 101, or the refusal.
HttpResponse answer_upgrade(const HttpRequest& request);

HttpResponse body_too_large(const HttpRoute& route);

bool status_has_body(int status);

/// The status line and the header. A response that cannot be written is first replaced by a 500.
std::string format_head(HttpResponse& response, std::string_view (*reason_of)(int status), bool keep_alive);

}  // namespace worldhold::net
