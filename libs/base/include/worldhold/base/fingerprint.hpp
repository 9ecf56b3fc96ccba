#pragma once

#include "worldhold/base/bytes.hpp"
#include "worldhold/base/random.hpp"

namespace worldhold {

/// Tells whether bytes have changed, the same on every platform. It is odd, and so never 0. Not against an adversary.
inline std::uint64_t fingerprint(Bytes bytes) {
  std::uint64_t hash = bytes.size();
  for (; bytes.size() >= sizeof hash; bytes = bytes.subspan(sizeof hash)) {
    hash = mix_bits(hash + load<std::uint64_t>(bytes.data()));
  }
  for (const std::uint8_t byte : bytes) hash = mix_bits(hash + byte);
  return hash | 1;
}

}  // namespace worldhold
