#pragma once

#include "vectors.hpp"

// Noise is sampled at knots four voxels apart, and interpolated between them: first along x, then z, then y.
namespace worldhold::terrain {

inline constexpr int knot_bits = 2;
inline constexpr int knot_step = 1 << knot_bits;
inline constexpr int chunk_knots = chunk_side / knot_step + 1;

/// `step` quarters of the way. In 16-bit lanes, the ends may differ by 10,922 at most.
template <class V>
WORLDHOLD_KERNEL inline V between_knots(V from, V to, int step) {
  return from + ((to - from) * static_cast<std::int16_t>(step) >> knot_bits);
}

/// One value for each x of a chunk.
using Strip = std::array<std::int16_t, chunk_side>;

/// Interpolates nine knots along x.
WORLDHOLD_KERNEL inline void expand_knots(const std::int16_t* knots, Strip& out) {
  using V = Shorts<16>;
  const V from = load_vector<V>(knots);
  const V rise = load_vector<V>(knots + 1) - from;
  const auto expand = [&]<int Knot>() WORLDHOLD_KERNEL {
    const auto fourfold = [](V two) WORLDHOLD_KERNEL {
      return __builtin_shufflevector(two, two, Knot, Knot, Knot, Knot, Knot + 1, Knot + 1, Knot + 1, Knot + 1);
    };
    save_vector(&out[Knot * knot_step], fourfold(from) + (fourfold(rise) * V{0, 1, 2, 3, 0, 1, 2, 3} >> knot_bits));
  };
  expand.operator()<0>();
  expand.operator()<2>();
  expand.operator()<4>();
  expand.operator()<6>();
}

/// The offsets in voxels of a square of knots, row by row, padded to whole vectors.
template <int Side>
struct KnotSquare {
  static constexpr int padded = (Side * Side + 7) / 8 * 8;

  constexpr KnotSquare() {
    for (int i = 0; i < Side * Side; ++i) {
      x[i] = i % Side * knot_step;
      z[i] = i / Side * knot_step;
    }
  }

  std::array<std::int32_t, padded> x{}, z{};
};

}  // namespace worldhold::terrain
