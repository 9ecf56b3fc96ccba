#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "worldhold/voxel/material.hpp"

namespace worldhold::formats {

/// Gives any material's name a colour, an opacity and a solidity: from a built-in table that knows the words in
/// Minecraft's and Luanti's names, and then from the user's rules. Any thread may read it.
class MaterialStyles {
 public:
  /// Adds the rules of a TOML file; later rules win. An error names the line.
  [[nodiscard]] Result<void> add_rules(const std::filesystem::path& file);

  MaterialTraits traits(std::string_view name) const;
  /// Whether a rule of the user's applies.
  bool overrides(std::string_view name) const;

 private:
  struct Rule {
    std::string pattern;
    std::optional<std::uint32_t> rgb;
    std::optional<std::uint8_t> opacity;
    std::optional<bool> solid, liquid;
  };
  std::vector<Rule> rules_;
};

}  // namespace worldhold::formats
