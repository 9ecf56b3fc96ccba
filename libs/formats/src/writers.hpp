#pragma once

#include "output_file.hpp"
#include "scenery.hpp"

namespace worldhold::formats {

void write_vox(const Scenery& scenery, OutputFile& file);
/// Gives the number of block entities that it wrote.
std::size_t write_sponge(const Scenery& scenery, std::int32_t data_version, OutputFile& file);
void write_mts(const Scenery& scenery, OutputFile& file);

/// The square of the distance between two colours, weighted as an eye weighs them.
constexpr std::int32_t colour_distance(std::uint32_t a, std::uint32_t b) {
  const auto square = [&](int shift) {
    const auto gap = static_cast<std::int32_t>(a >> shift & 255) - static_cast<std::int32_t>(b >> shift & 255);
    return gap * gap;
  };
  return 3 * square(16) + 4 * square(8) + 2 * square(0);
}

}  // namespace worldhold::formats
