#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "avatar_state.hpp"

namespace worldhold::players {

void append_state(const StoredAvatar& avatar, std::string& out) {
  // A double holds every position exactly.
  const auto metres = [](std::int64_t units) { return static_cast<double>(units) / units_per_metre; };
  out += '{';
  if (const auto& feet = avatar.feet) {
    fmt::format_to(std::back_inserter(out), R"("position":[{},{},{}],)", metres(feet->x), metres(feet->y),
                   metres(feet->z));
  }
  fmt::format_to(std::back_inserter(out), R"("yaw":{},"pitch":{},"health":{})", avatar.look.yaw, avatar.look.pitch,
                 avatar.health);
  if (avatar.fields) out.append(R"(,"fields":)").append(*avatar.fields);
  out += '}';
}

Result<void> parse_state(std::string_view text, StoredAvatar& avatar) try {
  const auto state = nlohmann::json::parse(text);
  if (const auto position = state.find("position"); position != state.end()) {
    const auto units = [&](std::size_t axis) {
      return std::llround(std::clamp<double>(position->at(axis), -world_limit, world_limit) * units_per_metre);
    };
    avatar.feet = Position{units(0), units(1), units(2)};
  }
  avatar.look = {state.value("yaw", std::uint16_t{0}), state.value("pitch", std::int16_t{0})};
  avatar.health = state.value("health", avatar.health);
  if (state.contains("fields")) avatar.fields = std::make_shared<const std::string>(state["fields"].dump());
  return {};
} catch (const nlohmann::json::exception&) {
  return fail(Errc::corrupt, "the saved state of this avatar is damaged");
}

}  // namespace worldhold::players
