#include "block_state.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace worldhold::formats {
namespace {

/// Turns each direction among words such as `ascending_north`.
std::string turned_words(std::string_view words) {
  constexpr std::array<std::string_view, 4> compass{"north", "east", "south", "west"};
  std::string turned;
  for (const std::string_view word : split(words, '_')) {
    const std::size_t way = std::find(compass.begin(), compass.end(), word) - compass.begin();
    turned.append(turned.empty() ? "" : "_").append(way < compass.size() ? compass[(way + 1) % 4] : word);
  }
  // A rail's shape has one spelling.
  if (turned == "west_east") return "east_west";
  if (turned == "south_north") return "north_south";
  if (turned.ends_with("_north") || turned.ends_with("_south")) {
    if (turned.starts_with("east_") || turned.starts_with("west_")) return turned.substr(5) + "_" + turned.substr(0, 4);
  }
  return turned;
}

BlockState turned_once(const BlockState& state) {
  BlockState turned{state.kind};
  for (auto [key, value] : state.properties) {
    if (key == "axis" && (value == "x" || value == "z")) value = value == "x" ? "z" : "x";
    if (key == "rotation" && value == std::to_string(state.number(key) % 16)) {
      value = std::to_string((state.number(key) + 4) % 16);
    }
    turned.properties[turned_words(key)] = turned_words(value);
  }
  return turned;
}

}  // namespace

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t start = 0; start < text.size(); start += pieces.back().size() + 1) {
    pieces.push_back(text.substr(start, text.find(separator, start) - start));
  }
  return pieces;
}

BlockState BlockState::parse(std::string_view name) {
  const std::size_t open = name.find('[');
  if (open == std::string_view::npos || !name.ends_with(']')) return {std::string(name)};
  BlockState state{std::string(name.substr(0, open))};
  for (const std::string_view pair : split(name.substr(open + 1, name.size() - open - 2), ',')) {
    const std::size_t equals = pair.find('=');
    if (equals == std::string_view::npos) return {std::string(name)};
    state.properties.emplace(pair.substr(0, equals), pair.substr(equals + 1));
  }
  return state;
}

std::string BlockState::name() const {
  std::string name = kind;
  for (const auto& [key, value] : properties) {
    name.append(name.size() == kind.size() ? "[" : ",").append(key).append("=").append(value);
  }
  return properties.empty() ? name : name + "]";
}

std::uint8_t BlockState::number(std::string_view property) const {
  std::uint8_t value = 0;
  if (const auto found = properties.find(property); found != properties.end()) {
    std::from_chars(found->second.data(), found->second.data() + found->second.size(), value);
  }
  return value;
}

std::string turned_name(std::string_view name, int quarter_turns) {
  if (quarter_turns == 0) return std::string(name);
  BlockState state = BlockState::parse(name);
  for (int turn = 0; turn < quarter_turns; ++turn) state = turned_once(state);
  return state.name();
}

}  // namespace worldhold::formats
