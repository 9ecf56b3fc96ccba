#pragma once

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "worldhold/world/admin.hpp"

namespace worldhold::app {

using Json = nlohmann::ordered_json;

[[nodiscard]] inline Result<Json> call_for_json(AdminLink& link, const AdminRequest& request) {
  return link.call(request).and_then([](const std::string& body) -> Result<Json> {
    Json json = Json::parse(body, nullptr, false);
    if (json.is_discarded()) return fail(Errc::io, "the server's answer is not JSON");
    return json;
  });
}

/// For people: a name and its value on each line, leaving out what is empty.
inline void print_fields(const Json& object) {
  for (const auto& [name, value] : object.items()) {
    const std::string text = value.is_string() ? value.get<std::string>() : value.dump();
    if (!value.is_null() && !text.empty()) fmt::print("{:<18}{}\n", name, text);
  }
}

}  // namespace worldhold::app
