#pragma once

#include "worldhold/base/datagram.hpp"
#include "worldhold/base/hash_map.hpp"
#include "worldhold/netcode/token.hpp"

namespace worldhold::netcode {

/// An IPv6 peer picks 64 bits of its address, so with a known hash it could put all its entries in one bucket.
struct SecretHash {
  std::uint64_t secret = load<std::uint64_t>(random_key().data());

  std::size_t operator()(const Address& address) const {
    const std::uint64_t high = mix_bits(load<std::uint64_t>(&address.ip[0]) ^ secret) + address.port;
    return mix_bits(mix_bits(high) ^ load<std::uint64_t>(&address.ip[8]));
  }
};

template <class Value>
using AddressMap = tsl::robin_map<Address, Value, SecretHash>;

}  // namespace worldhold::netcode
