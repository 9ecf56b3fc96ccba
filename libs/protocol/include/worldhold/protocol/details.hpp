#pragma once

#include <algorithm>

#include "worldhold/base/bytes.hpp"

// The details that follow a page or the near lane: a count, and for each the slot or record that it belongs to, a
// length and that many bytes.
namespace worldhold::protocol {

constexpr std::size_t listed_bytes(std::size_t details_bytes) { return details_bytes + 2; }

inline std::uint8_t* write_listed(std::uint8_t* out, int index, Bytes details) {
  out[0] = static_cast<std::uint8_t>(index);
  out[1] = static_cast<std::uint8_t>(details.size());
  return std::copy(details.begin(), details.end(), out + 2);
}

/// Calls `visit(index, Bytes)` for each.
template <class Visit>
void read_listed(ByteReader& in, std::size_t index_count, Visit&& visit) {
  for (int left = in.fixed<std::uint8_t>(); left > 0 && in.ok(); --left) {
    const std::size_t index = in.fixed<std::uint8_t>();
    const Bytes details = in.raw(in.fixed<std::uint8_t>());
    if (index >= index_count) in.reject();
    if (in.ok()) visit(index, details);
  }
}

}  // namespace worldhold::protocol
