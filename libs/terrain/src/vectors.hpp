#pragma once

#include <cstdint>
#include <cstring>

#include "worldhold/terrain/generator.hpp"

// One source for every vector width. Code that takes vectors is always inlined, so that it is compiled for the CPU
// that with_vectors() picked. It uses integers alone, which is why every target gives the same bits.
#define WORLDHOLD_KERNEL __attribute__((always_inline))

// GCC does not align the stack for 256-bit vectors on Windows.
#if defined(__SSE2__) && !defined(_WIN32)
#define WORLDHOLD_AVX2
#endif

// The benchmark's scalar build makes it one lane.
#ifndef WORLDHOLD_VECTOR_BYTES
#define WORLDHOLD_VECTOR_BYTES 16
#endif

namespace worldhold::terrain {

template <class Lane, int Bytes>
struct VectorOf {
  typedef Lane Type __attribute__((vector_size(Bytes)));  // GCC drops the attribute from a dependent `using`.
};
template <int Bytes>
using Ints = typename VectorOf<std::int32_t, Bytes>::Type;
template <int Bytes>
using Shorts = typename VectorOf<std::int16_t, Bytes>::Type;
/// The same lanes as V, for sums and products that may wrap.
template <class V>
using Wrapping = typename VectorOf<std::uint32_t, sizeof(V)>::Type;

template <class V>
inline constexpr int lanes_of = sizeof(V) / sizeof(V{}[0]);

template <class V, class Lane>
WORLDHOLD_KERNEL inline V load_vector(const Lane* from) {
  V lanes;
  std::memcpy(&lanes, from, sizeof lanes);
  return lanes;
}
template <class V, class Lane>
WORLDHOLD_KERNEL inline void save_vector(Lane* to, V lanes) {
  std::memcpy(to, &lanes, sizeof lanes);
}
/// Saves 32-bit lanes whose values fit in 16.
template <class V>
WORLDHOLD_KERNEL inline void save_narrowed(std::int16_t* to, V lanes) {
  save_vector(to, __builtin_convertvector(lanes, Shorts<sizeof(V) / 2>));
}

/// `value` in every lane, unless it is a vector already.
template <class V, class Value>
WORLDHOLD_KERNEL inline V spread(Value value) {
  if constexpr (std::is_same_v<Value, V>) {
    return value;
  } else {
    return V{} + static_cast<std::decay_t<decltype(V{}[0])>>(value);
  }
}
template <class V, class Yes, class No>
WORLDHOLD_KERNEL inline V choose(V where, Yes yes, No no) {
  return where ? spread<V>(yes) : spread<V>(no);
}
template <class V, class Other>
WORLDHOLD_KERNEL inline V lesser(V a, Other other) {
  const V b = spread<V>(other);
  return a < b ? a : b;
}
template <class V, class Other>
WORLDHOLD_KERNEL inline V greater(V a, Other other) {
  const V b = spread<V>(other);
  return a > b ? a : b;
}
template <class V>
WORLDHOLD_KERNEL inline V clamped(V value, int least, int most) {
  return lesser(greater(value, least), most);
}
template <class V>
WORLDHOLD_KERNEL inline V magnitude(V value) {
  return value < 0 ? -value : value;
}

#ifdef WORLDHOLD_AVX2
template <class Work>
__attribute__((target("avx2"))) void with_avx2(const Work& work) {
  work.template operator()<32>();
}
#endif

/// Calls `work`, a kernel whose template argument is the size of a vector in bytes.
template <class Work>
void with_vectors([[maybe_unused]] VectorWidth width, const Work& work) {
#ifdef WORLDHOLD_AVX2
  if (width == VectorWidth::bits_256) return with_avx2(work);
#endif
  work.template operator()<WORLDHOLD_VECTOR_BYTES>();
}

}  // namespace worldhold::terrain
