#pragma once

#include <cstdint>
#include <cstring>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

namespace worldhold::edge {

using Uint8x16 = std::uint8_t __attribute__((vector_size(16)));
using Int32x4 = std::int32_t __attribute__((vector_size(16)));

template <class Vector>
Vector load_vector(const void* from) {
  Vector vector;
  std::memcpy(&vector, from, sizeof vector);
  return vector;
}

/// Each lane's top bit.
inline std::uint32_t top_bits(Uint8x16 lanes) {
#if defined(__SSE2__)
  return static_cast<std::uint32_t>(_mm_movemask_epi8(reinterpret_cast<__m128i>(lanes)));
#else
  std::uint32_t bits = 0;
  for (int lane = 0; lane < 16; ++lane) bits |= std::uint32_t{lanes[lane]} >> 7 << lane;
  return bits;
#endif
}

inline void prefetch(const void* from, std::size_t bytes) {
  for (std::size_t offset = 0; offset < bytes; offset += 64)
    __builtin_prefetch(static_cast<const char*>(from) + offset, 1, 2);
}

}  // namespace worldhold::edge
