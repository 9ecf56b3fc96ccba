#pragma once

#include <fmt/format.h>
#include <toml++/toml.h>
#include <functional>
#include <sstream>

#include "spelling.hpp"
#include "worldhold/model/ledger.hpp"
#include "worldhold/world/settings.hpp"
#include "worldhold/world/times.hpp"

namespace worldhold::setting_kinds {

// How each kind of setting is read from TOML, and written.

/// One setting, tied to its field in some Settings.
struct Setting {
  std::string_view name, comment;
  /// An error says what was expected.
  std::function<Result<void>(const toml::node&)> read;
  std::string written;
  bool pinned = false;  // Written even where it has its default value.
};

inline tl::unexpected<Error> expected(const std::string& what) { return fail(Errc::invalid_argument, "takes " + what); }

inline std::string toml_string(const std::string& text) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value(text), toml::format_flags::allow_unicode_strings);
  return out.str();
}

template <class Number>
Setting whole(std::string_view name, Number& field, std::int64_t least, std::int64_t most, std::string_view comment) {
  const auto read = [&field, least, most](const toml::node& node) -> Result<void> {
    const auto value = node.value_exact<std::int64_t>();
    if (!value || *value < least || *value > most)
      return expected(fmt::format("a whole number from {} to {}", least, most));
    field = static_cast<Number>(*value);
    return {};
  };
  return {name, comment, read, std::to_string(static_cast<std::int64_t>(field))};
}

template <class T>
Setting exact(std::string_view name, T& field, std::string written, const char* kind, std::string_view comment) {
  const auto read = [&field, kind](const toml::node& node) -> Result<void> {
    const auto value = node.value_exact<T>();
    if (!value) return expected(kind);
    field = *value;
    return {};
  };
  return {name, comment, read, std::move(written)};
}

inline Setting text(std::string_view name, std::string& field, std::string_view comment) {
  return exact(name, field, toml_string(field), "text in quotes", comment);
}

inline Setting yes_or_no(std::string_view name, bool& field, std::string_view comment) {
  return exact(name, field, field ? "true" : "false", "true or false", comment);
}

template <class Enum>
Setting choice(std::string_view name, Enum& field, std::vector<std::string> names, std::string_view comment) {
  const auto read = [&field, names](const toml::node& node) -> Result<void> {
    const auto found = std::find(names.begin(), names.end(), lower_case(node.value_or(std::string())));
    if (found == names.end()) return expected(fmt::format("one of \"{}\"", fmt::join(names, "\", \"")));
    field = static_cast<Enum>(found - names.begin());
    return {};
  };
  return {name, comment, read, toml_string(names[static_cast<std::size_t>(field)])};
}

inline Setting texts(std::string_view name, std::vector<std::string>& field, std::string_view comment) {
  const auto read = [&field](const toml::node& node) -> Result<void> {
    const toml::array* list = node.as_array();
    if (list == nullptr || !(list->empty() || list->is_homogeneous<std::string>())) {
      return expected(R"(a list of texts, such as ["a", "b"])");
    }
    for (const toml::node& entry : *list) field.push_back(entry.value_or(std::string()));
    return {};
  };
  std::vector<std::string> quoted(field.size());
  std::transform(field.begin(), field.end(), quoted.begin(), toml_string);
  return {name, comment, read, fmt::format("[{}]", fmt::join(quoted, ", "))};
}

inline Setting position(std::string_view name, std::optional<VoxelPos>& field, std::string_view comment) {
  const auto read = [&field](const toml::node& node) -> Result<void> {
    const toml::array* list = node.as_array();
    if (list != nullptr && list->empty()) return {};
    if (list != nullptr && list->size() == 3) {
      const auto axis = [&](std::size_t i) { return (*list)[i].value<std::int32_t>().value_or(world_limit); };
      field = {axis(0), axis(1), axis(2)};
      if (in_world(*field)) return {};
    }
    return expected("a position inside the world, such as [0, 20, 0]");
  };
  return {name, comment, read, field ? fmt::format("[{}, {}, {}]", field->x, field->y, field->z) : "[]"};
}

inline Setting stock(std::string_view name, std::vector<Item>& field, std::string_view comment) {
  const auto read = [&field](const toml::node& node) -> Result<void> {
    const auto wrong = expected(
        R"(up to 128 kinds, each with an amount or a unique item's data, such as { coin = 100, map = "north" })");
    if (!node.is_table() || node.as_table()->size() > holder_slots_max) return wrong;
    field.clear();
    for (const auto& [kind, amount] : *node.as_table()) {
      const std::string data = amount.value_or(std::string());
      field.push_back(
          {std::string(kind.str()), amount.value_exact<std::int64_t>().value_or(data.empty() ? 0 : 1), {}, data});
      if (check_item(field.back()) != Refusal::none) return wrong;
    }
    return {};
  };
  std::vector<std::string> pairs(field.size());
  std::transform(field.begin(), field.end(), pairs.begin(), [](const Item& item) {
    return fmt::format("{} = {}", toml_string(item.kind),
                       item.data.empty() ? std::to_string(item.amount) : toml_string(item.data));
  });
  return {name, comment, read, fmt::format("{{ {} }}", fmt::join(pairs, ", "))};
}

inline Setting duration(std::string_view name, std::uint64_t& seconds, std::string_view comment) {
  const auto read = [&seconds](const toml::node& node) -> Result<void> {
    const auto parsed = parse_seconds(node.value_or(std::string()));
    if (!parsed) return expected(R"(a duration in quotes, such as "30m", "6h" or "1d")");
    seconds = *parsed;
    return {};
  };
  return {name, comment, read,
          seconds % 3600 == 0 ? fmt::format("\"{}h\"", seconds / 3600) : fmt::format("\"{}s\"", seconds)};
}

/// "forever" is 0.
inline Setting duration_or_forever(std::string_view name, std::uint64_t& seconds, std::string_view comment) {
  const Setting plain = duration(name, seconds, comment);
  const auto read = [&seconds, plain](const toml::node& node) -> Result<void> {
    seconds = 0;
    const std::string typed = lower_case(world::without_blanks(node.value_or(std::string_view())));
    // Whoever means months by it would lose all but the last minutes.
    if (typed.ends_with('m')) return expected(R"(no "m" for a unit: write "minutes" or "months")");
    if (typed == "forever" || plain.read(node)) return {};
    return expected(R"("forever", or a duration in quotes, such as "12h" or "90d")");
  };
  return {name, comment, read, seconds == 0 ? R"("forever")" : plain.written};
}

inline Setting pinned(Setting setting) {
  setting.pinned = true;
  return setting;
}

inline Setting spacings(std::string_view name, std::map<std::string, std::int32_t>& field, std::string_view comment) {
  const auto read = [&field](const toml::node& node) -> Result<void> {
    const auto wrong = expected(fmt::format("names, each with a spacing from {} to {} metres, such as {{ hut = 400 }}",
                                            structure_spacing_least, structure_spacing_most));
    if (!node.is_table()) return wrong;
    for (const auto& [key, value] : *node.as_table()) {
      const std::int64_t metres = value.value_exact<std::int64_t>().value_or(0);
      if (metres < structure_spacing_least || metres > structure_spacing_most) return wrong;
      field[std::string(key.str())] = static_cast<std::int32_t>(metres);
    }
    return {};
  };
  std::vector<std::string> pairs;
  pairs.reserve(field.size());
  for (const auto& [key, metres] : field) pairs.push_back(fmt::format("{} = {}", toml_string(key), metres));
  return {name, comment, read, fmt::format("{{ {} }}", fmt::join(pairs, ", "))};
}

}  // namespace worldhold::setting_kinds
