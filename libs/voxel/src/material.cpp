#include "worldhold/voxel/material.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "worldhold/base/random.hpp"

namespace worldhold {
namespace {

struct Builtin {
  std::string_view name;
  MaterialTraits traits;
};

constexpr std::array<Builtin, materials::builtin_count> builtins{{
    {"air", {.rgb = 0x000000, .opacity = 0, .solid = false}},
    {"stone", {.rgb = 0x8a8d91}},
    {"dirt", {.rgb = 0x8a6544}},
    {"grass", {.rgb = 0x6aa84a}},
    {"sand", {.rgb = 0xe0d3a0}},
    {"water", {.rgb = 0x3f7fc4, .opacity = 160, .solid = false, .liquid = true}},
    {"wood", {.rgb = 0x6b4f2e}},
    {"leaves", {.rgb = 0x3f8238}},
    {"gravel", {.rgb = 0x9c958c}},
    {"snow", {.rgb = 0xf2f6fa}},
    {"planks", {.rgb = 0xbf9a62}},
    {"brick", {.rgb = 0xa9503c}},
    {"glass", {.rgb = 0xcfeaf2, .opacity = 70}},
    {"cobble", {.rgb = 0x6e7074}},
    {"clay", {.rgb = 0xc9b8a8}},
    {"lamp", {.rgb = 0xffe08a}},
}};

}  // namespace

std::optional<std::uint32_t> colour_in_name(std::string_view name) {
  if (name.size() != 7 || name[0] != '#') return std::nullopt;
  std::uint32_t rgb = 0;
  const char* end = name.data() + name.size();
  if (std::from_chars(name.data() + 1, end, rgb, 16).ptr != end) return std::nullopt;
  return rgb;
}

MaterialTraits default_traits(std::string_view name) {
  if (const auto rgb = colour_in_name(name)) return {.rgb = *rgb};
  for (const Builtin& builtin : builtins) {
    if (builtin.name == name) return builtin.traits;
  }
  std::uint64_t hash = 0;
  for (const char letter : name.substr(0, name.find('['))) hash = mix_bits(hash + static_cast<std::uint8_t>(letter));
  return {.rgb = 0x606060 + static_cast<std::uint32_t>(hash & 0x7f7f7f)};
}

Result<void> check_material_count(std::size_t count, bool smooth) {
  if (count <= (smooth ? smooth_bit : as_generated)) return {};
  return fail(Errc::too_large, "the world would have " + std::to_string(count) + " materials, and holds at most " +
                                   (smooth ? "32,768, since it is smooth" : "65,535"));
}

MaterialTable::MaterialTable() {
  for (const Builtin& builtin : builtins) {
    ensure(add({std::string(builtin.name), builtin.traits}).has_value(), "built-in materials are valid");
  }
}

Result<MaterialId> MaterialTable::add(Material material) {
  if (const auto known = find(material.name)) return *known;
  const auto is_control = [](unsigned char letter) { return letter < 0x20 || letter == 0x7f; };
  if (material.name.empty() || material.name.size() > material_name_bytes_max ||
      std::any_of(material.name.begin(), material.name.end(), is_control)) {
    return fail(Errc::invalid_argument, "a material's name takes 1 to " + std::to_string(material_name_bytes_max) +
                                            " bytes, and no control characters");
  }
  if (size() == as_generated) {
    return fail(Errc::too_large, "cannot add the material '" + material.name + "': a world holds at most 65,535");
  }
  const auto id = static_cast<MaterialId>(size());
  ids_.emplace(material.name, id);
  materials_.push_back(std::move(material));
  return id;
}

std::optional<MaterialId> MaterialTable::find(std::string_view name) const {
  const auto found = ids_.find(name);
  return found == ids_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace worldhold
