#pragma once

#include <string>
#include <vector>

#include "worldhold/net/http_server.hpp"

namespace worldhold::web {

/// The routes that serve the browser client, which is built into the program. The page may reach its own server and
/// that of `assets_url`, unless that is empty, and nothing else.
std::vector<net::HttpRoute> page_routes(const std::string& assets_url);

}  // namespace worldhold::web
