#pragma once

#include <cstddef>

// Far above real files, and checked before memory is taken. docs/formats.md states them.
namespace worldhold::formats {

/// A scene, schematic or height map, once unpacked.
inline constexpr std::size_t build_bytes_max = std::size_t{1} << 30;
/// One chunk or map block of a world, once unpacked.
inline constexpr std::size_t piece_bytes_max = std::size_t{64} << 20;
/// Deflate spends at least two bits on 258 bytes.
inline constexpr std::size_t deflate_ratio_max = 1032;

}  // namespace worldhold::formats
