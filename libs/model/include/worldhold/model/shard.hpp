#pragma once

#include <cstddef>
#include <cstdint>

// Every stored id carries its virtual shard in its high bits, so that one shard's rows are one range of keys.
namespace worldhold {

using Shard = std::uint8_t;
inline constexpr std::size_t shard_count = 256;
inline constexpr int serial_bits = 54;

template <class Id>
constexpr Shard shard_of(Id id) {
  return static_cast<Shard>(static_cast<std::uint64_t>(id) >> serial_bits);
}

template <class Id>
constexpr Id id_in(Shard shard, std::uint64_t serial) {
  return static_cast<Id>(std::uint64_t{shard} << serial_bits | (serial & ((std::uint64_t{1} << serial_bits) - 1)));
}

}  // namespace worldhold
