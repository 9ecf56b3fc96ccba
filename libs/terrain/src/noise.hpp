#pragma once

#include "vectors.hpp"
#include "worldhold/base/random.hpp"

namespace worldhold::terrain {

/// Fractions, weights and noise are fixed-point.
inline constexpr int fraction_bits = 12;
inline constexpr std::int32_t whole = 1 << fraction_bits;

template <class V, class Weight>
WORLDHOLD_KERNEL inline V scaled(V value, Weight weight) {
  return value * weight >> fraction_bits;
}
template <class V, class To>
WORLDHOLD_KERNEL inline V blend(V from, To to, V weight) {
  return from + scaled(to - from, weight);
}
/// An S-curve from 0 to `whole`.
template <class V>
WORLDHOLD_KERNEL inline V ease(V t) {
  return scaled(scaled(t, t), 3 * whole - 2 * t);
}

/// The lattice of one layer of noise. It maps (x, z) to (ax + bz, az - bx), which turns it so that no two layers line
/// up, and makes a cell 2^shift / |(a, b)| voxels wide. With |a| + |b| at most 32, nothing overflows inside the world.
struct Layer {
  int a, b, shift;
};

/// What makes a layer differ among seeds.
struct Salt {
  explicit Salt(Random& random) : hash(random.next()), u(random.below(1 << 20)), v(random.below(1 << 20)) {}

  std::uint32_t hash;
  std::int32_t u, v;
};

/// Where points lie along one axis of a lattice.
template <class V>
struct Axis {
  WORLDHOLD_KERNEL Axis(V position, int shift, std::uint32_t multiplier)
      : low(reinterpret_cast<Wrapping<V>>(position >> shift) * multiplier),
        high(low + multiplier),
        along(reinterpret_cast<V>(reinterpret_cast<Wrapping<V>>(position) << (32 - shift) >> (32 - fraction_bits))),
        weight(ease(along)) {}

  Wrapping<V> low, high;  // What the cell's two sides give to a corner's hash.
  V along, weight;
};

/// The top bits are well mixed.
template <class U>
WORLDHOLD_KERNEL inline U scramble(U bits) {
  return (bits ^ bits >> 15) * 0x2c1b3c6dU;
}

template <class V>
WORLDHOLD_KERNEL inline V slope_from_corner(Wrapping<V> corner, V du, V dv) {
  const Wrapping<V> hash = scramble(corner);
  return ((reinterpret_cast<V>(hash) >> 24) * du + (reinterpret_cast<V>(hash << 8) >> 24) * dv) >> 6;
}

/// Gradient noise on the ground plane. It lies within two wholes of zero, and nearly always within one.
template <class V>
WORLDHOLD_KERNEL inline V ground_noise(Layer layer, const Salt& salt, V x, V z) {
  const Axis<V> u(x * layer.a + z * layer.b + salt.u, layer.shift, 0x9e3779b1);
  const Axis<V> v(z * layer.a - x * layer.b + salt.v, layer.shift, 0x85ebca77);
  const Wrapping<V> west = u.low + salt.hash;
  const Wrapping<V> east = u.high + salt.hash;
  const V north = blend(slope_from_corner(west ^ v.low, u.along, v.along),
                        slope_from_corner(east ^ v.low, u.along - whole, v.along), u.weight);
  const V south = blend(slope_from_corner(west ^ v.high, u.along, v.along - whole),
                        slope_from_corner(east ^ v.high, u.along - whole, v.along - whole), u.weight);
  return blend(north, south, v.weight);
}

/// Value noise along vertical lines, within one whole of zero. A line crosses few levels of the lattice, so the work
/// on each level is done once.
template <class V>
class ColumnNoise {
 public:
  /// A cell is 2^shift / `rise` voxels high.
  WORLDHOLD_KERNEL ColumnNoise(Layer layer, int rise, const Salt& salt, V x, V z, std::int32_t first_y)
      : u_(x * layer.a + z * layer.b + salt.u, layer.shift, 0x9e3779b1),
        v_(z * layer.a - x * layer.b + salt.v, layer.shift, 0x85ebca77),
        salt_(salt),
        rise_(rise),
        shift_(layer.shift),
        level_(position(first_y) >> shift_),
        lower_(on_level(level_)),
        upper_(on_level(level_ + 1)) {}

  /// `y` rises by less than a cell from one call to the next.
  WORLDHOLD_KERNEL V at(std::int32_t y) {
    if (position(y) >> shift_ != level_) {
      lower_ = upper_;
      upper_ = on_level(++level_ + 1);
    }
    const std::int32_t along = (position(y) - (level_ << shift_)) << fraction_bits >> shift_;
    return lower_ + scaled(upper_ - lower_, ease(along));
  }

 private:
  WORLDHOLD_KERNEL std::int32_t position(std::int32_t y) const { return y * rise_ + salt_.u; }
  WORLDHOLD_KERNEL static V value(Wrapping<V> corner) {
    return reinterpret_cast<V>(scramble(corner)) >> (31 - fraction_bits);
  }
  WORLDHOLD_KERNEL V on_level(std::int32_t level) const {
    const std::uint32_t hash = salt_.hash + static_cast<std::uint32_t>(level) * 0xc2b2ae3d;
    const Wrapping<V> west = u_.low + hash;
    const Wrapping<V> east = u_.high + hash;
    return blend(blend(value(west ^ v_.low), value(east ^ v_.low), u_.weight),
                 blend(value(west ^ v_.high), value(east ^ v_.high), u_.weight), v_.weight);
  }

  Axis<V> u_, v_;
  Salt salt_;
  int rise_, shift_;
  std::int32_t level_;
  V lower_, upper_;
};

}  // namespace worldhold::terrain
