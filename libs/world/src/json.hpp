#pragma once

#include <nlohmann/json.hpp>

#include "worldhold/world/admin.hpp"

namespace worldhold::world {

using Json = nlohmann::ordered_json;

AdminResponse json_reply(const Json& body);

}  // namespace worldhold::world
