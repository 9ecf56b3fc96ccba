#pragma once

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "worldhold/voxel/census.hpp"
#include "worldhold/world/admin.hpp"

namespace worldhold::app {

using Json = nlohmann::ordered_json;

[[nodiscard]] inline Result<Json> parse_json(const std::string& body) {
  Json json = Json::parse(body, nullptr, false);
  if (json.is_discarded()) return fail(Errc::io, "the server's answer is not JSON");
  return json;
}

[[nodiscard]] inline Result<Json> call_for_json(AdminLink& link, const AdminRequest& request) {
  return link.call(request).and_then(parse_json);
}

/// A text without its quotes, nothing for null, and anything else as JSON.
inline std::string plain(const Json& value) {
  return value.is_string() ? value.get<std::string>() : value.is_null() ? "" : value.dump();
}

/// For people and for `cut`: a line for each object, with these fields between tabs.
inline void print_rows(const Json& objects, std::initializer_list<const char*> fields) {
  for (const Json& object : objects) {
    std::string line;
    for (const char* field : fields) line += plain(object.value(field, Json())) + '\t';
    fmt::print("{}\n", line.substr(0, line.find_last_not_of('\t') + 1));
  }
}

inline Json describe_census(const Census& census, std::span<const Material> materials) {
  constexpr std::size_t commonest_shown = 5;
  const std::vector<KindCount> kinds = census.kinds(materials);
  Json top = Json::array();
  for (const KindCount& kind : std::span(kinds).first(std::min(kinds.size(), commonest_shown))) {
    top.push_back(Json::array({kind.name, kind.voxels}));
  }
  const VoxelPos extent = census.extent();
  const auto& box = census.box();
  return {{"voxels", census.voxels()},
          {"extent", Json::array({extent.x, extent.y, extent.z})},
          {"kinds", kinds.size()},
          {"top", top},
          {"box", box ? Json(to_string(*box)) : Json()}};
}

/// For people: a name and its value on each line, leaving out what is empty.
inline void print_fields(const Json& object) {
  for (const auto& [name, value] : object.items()) {
    if (const std::string text = plain(value); !text.empty()) fmt::print("{:<18}{}\n", name, text);
  }
}

}  // namespace worldhold::app
