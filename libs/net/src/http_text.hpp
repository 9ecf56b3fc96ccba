#pragma once

#include <string>
#include <string_view>

#include "worldhold/net/http.hpp"

namespace worldhold::net {

bool same_ignoring_case(std::string_view a, std::string_view b);

/// Fills in the path and the query; false when `target` is not a path.
bool parse_target(std::string_view target, HttpRequest& request);

/// False when a name or a value could end its line, and so add fields of its own.
bool fit_for_header(const Fields& fields);

/// A response that holds one line of explanation.
HttpResponse plain_response(int status, std::string_view line, Fields headers = {});

}  // namespace worldhold::net
