#pragma once

#include <cstdint>

#include "worldhold/voxel/morton.hpp"

namespace worldhold::store {

using morton::axis_bias, morton::axis_bits, morton::x_bits;
using morton::gather_axis, morton::key_of, morton::pos_of, morton::spread_axis;
using morton::Key;

inline constexpr Key key_end = Key{1} << 3 * axis_bits;

/// A sector of 4 x 4 x 4 chunks has as many keys as a word has bits.
inline constexpr int sector_key_bits = 6;

/// The keys that agree with `inside` in all but their low `bits`.
struct KeyRange {
  Key first, last;
  static constexpr KeyRange around(Key inside, int bits) {
    const Key low = (Key{1} << bits) - 1;
    return {inside & ~low, inside | low};
  }
  constexpr bool contains(Key key) const { return first <= key && key <= last; }
  constexpr ChunkBox box() const { return {pos_of(first), pos_of(last)}; }
};

}  // namespace worldhold::store
