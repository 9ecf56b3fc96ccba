#include "worldhold/world/positions.hpp"

#include <fmt/core.h>

#include <charconv>

namespace worldhold {
namespace {

void skip_blanks(std::string_view& text) { text.remove_prefix(std::min(text.find_first_not_of(" \t\r"), text.size())); }

bool take_sign(std::string_view& text, char sign) {
  skip_blanks(text);
  if (!text.starts_with(sign)) return false;
  text.remove_prefix(1);
  return true;
}

bool take_axis(std::string_view& text, std::int32_t& axis) {
  take_sign(text, '+');
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), axis);
  if (error == std::errc::result_out_of_range) axis = world_limit;
  text.remove_prefix(end - text.data());
  skip_blanks(text);
  return error != std::errc::invalid_argument;
}

}  // namespace

Result<VoxelPos> parse_position(std::string_view text) {
  VoxelPos pos;
  std::string_view rest = text;
  if (!(take_axis(rest, pos.x) && take_sign(rest, ',') && take_axis(rest, pos.y) && take_sign(rest, ',') &&
        take_axis(rest, pos.z) && rest.empty())) {
    return fail(Errc::invalid_argument,
                fmt::format("'{:.80}' is not a position: write three whole numbers as X,Y,Z", text));
  }
  if (in_world(pos)) return pos;
  return fail(Errc::invalid_argument, fmt::format("'{:.80}' is outside the world, where each axis runs from {} to {}",
                                                  text, -world_limit, world_limit - 1));
}

Result<VoxelBox> parse_box(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) {
    return fail(Errc::invalid_argument, fmt::format("'{:.80}' is not a box: write two corners as X,Y,Z:X,Y,Z", text));
  }
  return parse_position(text.substr(0, colon)).and_then([&](VoxelPos first) {
    return parse_position(text.substr(colon + 1)).map([&](VoxelPos second) {
      return VoxelBox{first, first}.with(second);
    });
  });
}

}  // namespace worldhold
