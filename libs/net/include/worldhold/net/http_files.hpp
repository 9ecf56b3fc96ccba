#pragma once

#include <filesystem>
#include <string_view>

#include "worldhold/net/http.hpp"

namespace worldhold::net {

/// By its extension.
std::string content_type_of(const std::filesystem::path& file);

/// Answers a GET or HEAD with the file at `relative` under `folder`, or with its index.html when `relative` is empty
/// or ends in a slash. Honours a single Range, If-Range and If-None-Match; the extension gives the content type.
/// A path with a part that starts with a dot gets 404, so `relative` may come straight from the request.
HttpResponse serve_file(const HttpRequest& request, const std::filesystem::path& folder, std::string_view relative);

}  // namespace worldhold::net
