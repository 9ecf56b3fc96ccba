#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace worldhold::formats {

std::vector<std::string_view> split(std::string_view text, char separator);

/// A material's name taken apart: `minecraft:oak_stairs[facing=north,half=top]`.
struct BlockState {
  std::string kind;
  std::map<std::string, std::string, std::less<>> properties;

  /// A name whose brackets hold anything but properties is all kind.
  static BlockState parse(std::string_view name);
  /// The properties are in order, so that one state has one name whichever file it came from.
  std::string name() const;
  /// A property that is a whole number from 0 to 255; otherwise 0.
  std::uint8_t number(std::string_view property) const;
};

/// The name of a Minecraft block once it is turned clockwise, as seen from above. Other names stay as they are.
std::string turned_name(std::string_view name, int quarter_turns);

}  // namespace worldhold::formats
