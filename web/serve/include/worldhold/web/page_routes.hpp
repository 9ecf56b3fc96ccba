#pragma once

#include <string>
#include <vector>

#include "worldhold/net/http_server.hpp"

namespace worldhold::web {

/// The routes that serve the browser client, which is built into the program. The page may reach its own server and
/// `other_origins`, each as in "https://cdn.example.com", and nothing else.
std::vector<net::HttpRoute> page_routes(const std::vector<std::string>& other_origins = {});

}  // namespace worldhold::web
