#pragma once

#include "worldhold/base/bytes.hpp"

namespace worldhold::formats {

template <class T>
T swap_bytes(T value) {
  if constexpr (sizeof(T) == 8) return static_cast<T>(__builtin_bswap64(value));
  if constexpr (sizeof(T) == 4) return static_cast<T>(__builtin_bswap32(value));
  if constexpr (sizeof(T) == 2) return static_cast<T>(__builtin_bswap16(value));
  return value;
}

template <class T>
T load_big(const std::uint8_t* from) {
  return swap_bytes(load<T>(from));
}

template <class T>
T read_big(ByteReader& in) {
  return swap_bytes(in.fixed<T>());
}

template <class T>
void write_big(ByteWriter& out, T value) {
  out.fixed(swap_bytes(value));
}

/// A 16-bit length, then the text.
inline std::string_view read_short_text(ByteReader& in) { return text_of(in.raw(read_big<std::uint16_t>(in))); }

inline void write_short_text(ByteWriter& out, std::string_view text) {
  write_big(out, static_cast<std::uint16_t>(text.size()));
  out.raw(bytes_of(text));
}

}  // namespace worldhold::formats
