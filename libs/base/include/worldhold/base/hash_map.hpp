#pragma once

#include <tsl/robin_map.h>
#include <tsl/robin_set.h>

#include <cstddef>
#include <type_traits>

#include "worldhold/base/random.hpp"

namespace worldhold {

/// Hashes integers, ids, and any type with a `hash_bits` function. The tables use the low bits, hence the mixing.
struct MixedHash {
  template <class Key>
  std::size_t operator()(const Key& key) const {
    if constexpr (std::is_class_v<Key>) {
      return static_cast<std::size_t>(mix_bits(hash_bits(key)));
    } else {
      return static_cast<std::size_t>(mix_bits(static_cast<std::uint64_t>(key)));
    }
  }
};

/// Flat tables: an insertion or erasure moves other entries. Change a value through `iterator.value()`.
template <class Key, class Value>
using HashMap = tsl::robin_map<Key, Value, MixedHash>;
template <class Key>
using HashSet = tsl::robin_set<Key, MixedHash>;

/// The value under `key`, or null.
template <class Map, class Key>
auto* find_in(Map& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found.value();
}

}  // namespace worldhold
