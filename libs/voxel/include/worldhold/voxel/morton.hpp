#pragma once

#include <cstdint>

#include "worldhold/voxel/coords.hpp"

namespace worldhold::morton {

/// A chunk's Morton code: bits 0, 1 and 2 of each triple are x, z and y. Every octant is one range of keys.
using Key = std::uint64_t;

inline constexpr int axis_bits = 21;
inline constexpr std::int32_t axis_bias = 1 << (axis_bits - 1);
inline constexpr Key x_bits = 0x1249249249249249;
static_assert(axis_bias == world_limit >> chunk_bits);

constexpr Key spread_axis(std::int32_t coordinate) {
  Key bits = static_cast<std::uint32_t>(coordinate + axis_bias);
  bits = (bits | bits << 32) & 0x001f00000000ffff;
  bits = (bits | bits << 16) & 0x001f0000ff0000ff;
  bits = (bits | bits << 8) & 0x100f00f00f00f00f;
  bits = (bits | bits << 4) & 0x10c30c30c30c30c3;
  return (bits | bits << 2) & x_bits;
}

constexpr std::int32_t gather_axis(Key bits) {
  bits &= x_bits;
  bits = (bits | bits >> 2) & 0x10c30c30c30c30c3;
  bits = (bits | bits >> 4) & 0x100f00f00f00f00f;
  bits = (bits | bits >> 8) & 0x001f0000ff0000ff;
  bits = (bits | bits >> 16) & 0x001f00000000ffff;
  return static_cast<std::int32_t>((bits | bits >> 32) & 0x1fffff) - axis_bias;
}

constexpr Key key_of(ChunkPos pos) { return spread_axis(pos.x) | spread_axis(pos.z) << 1 | spread_axis(pos.y) << 2; }
constexpr ChunkPos pos_of(Key key) { return {gather_axis(key), gather_axis(key >> 2), gather_axis(key >> 1)}; }
static_assert(pos_of(key_of({-axis_bias, 5, axis_bias - 1})) == ChunkPos{-axis_bias, 5, axis_bias - 1});

}  // namespace worldhold::morton
