#pragma once

#include <string>
#include <vector>

#include <functional>
#include "worldhold/net/http_server.hpp"

namespace worldhold::web {

/// The routes that serve the browser client and the console, which are built into the program. The page may reach its
/// own server, that of `assets_url` unless that is empty, the URLs that `other_servers` gives when it is loaded, and
/// nothing else.
std::vector<net::HttpRoute> page_routes(const std::string& assets_url,
                                        const std::function<std::vector<std::string>()>& other_servers = {});

}  // namespace worldhold::web
