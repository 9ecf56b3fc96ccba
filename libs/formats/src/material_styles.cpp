#include "worldhold/formats/material_styles.hpp"

#include <fmt/core.h>
#include <fnmatch.h>
#include <toml++/toml.h>

#include <algorithm>

#include "builtin_styles.hpp"
#include "input_file.hpp"

namespace worldhold::formats {
namespace {

constexpr std::size_t rules_bytes_max = 16 << 20;

/// Only `*` is special: brackets belong to names.
std::string glob_of(std::string_view pattern) {
  std::string glob;
  for (const char letter : pattern) glob += letter == '*' ? std::string("*") : std::string{'\\', letter};
  return glob;
}

/// A pattern without properties covers every state of a block.
bool matches(const std::string& glob, std::string_view name) {
  if (glob.find('[') == std::string::npos) name = name.substr(0, name.find('['));
  return fnmatch(glob.c_str(), std::string(name).c_str(), FNM_CASEFOLD) == 0;
}

}  // namespace

Result<void> MaterialStyles::add_rules(const std::filesystem::path& file) {
  const auto bytes = read_whole_file(file, rules_bytes_max);
  if (!bytes) return fail(file.string(), bytes.error());
  const auto wrong = [&](const toml::source_region& place, std::string_view why) {
    return fail(Errc::invalid_argument, fmt::format("{}, line {}: {}", file.string(), place.begin.line, why));
  };
  toml::table document;
  try {
    document = toml::parse(text_of(*bytes));
  } catch (const toml::parse_error& error) {
    return wrong(error.source(), error.description());
  }

  std::multimap<toml::source_index, Rule> by_line;
  for (const auto& [pattern, entry] : document) {
    if (!entry.is_table()) return wrong(entry.source(), R"(a rule begins with a name, as in ["minecraft:*_leaves"])");
    Rule rule{glob_of(pattern.str())};
    for (const auto& [key, value] : *entry.as_table()) {
      if (key == "colour" || key == "color") {
        rule.rgb = colour_in_name(value.value_or(std::string_view{}));
        if (!rule.rgb) return wrong(value.source(), R"(a colour is written "#rrggbb")");
      } else if (key == "opacity") {
        const std::int64_t opacity = value.value_exact<std::int64_t>().value_or(-1);
        if (opacity < 0 || opacity > 255) return wrong(value.source(), "opacity is a whole number from 0 to 255");
        rule.opacity = static_cast<std::uint8_t>(opacity);
      } else if (key == "solid" || key == "liquid") {
        if (!value.is_boolean()) return wrong(value.source(), fmt::format("{} is true or false", key.str()));
        (key == "solid" ? rule.solid : rule.liquid) = value.value<bool>();
      } else {
        return wrong(value.source(), fmt::format("'{}' is not colour, opacity, solid or liquid", key.str()));
      }
    }
    by_line.emplace(entry.source().begin.line, std::move(rule));
  }
  for (auto& [line, rule] : by_line) rules_.push_back(std::move(rule));
  return {};
}

MaterialTraits MaterialStyles::traits(std::string_view name) const {
  MaterialTraits traits = builtin_traits(name);
  for (const Rule& rule : rules_) {
    if (name == "air" || !matches(rule.pattern, name)) continue;
    traits = {rule.rgb.value_or(traits.rgb), rule.opacity.value_or(traits.opacity), rule.solid.value_or(traits.solid),
              rule.liquid.value_or(traits.liquid)};
  }
  return traits;
}

bool MaterialStyles::overrides(std::string_view name) const {
  return std::any_of(rules_.begin(), rules_.end(), [&](const Rule& rule) { return matches(rule.pattern, name); });
}

}  // namespace worldhold::formats
