#pragma once

#include <cstdint>
#include <type_traits>

namespace worldhold {

/// Lasts for good. Never 0.
enum class AccountId : std::uint64_t {};

/// One of an account's characters. Lasts for good, and is never 0. An account's first may share its number.
enum class AvatarId : std::uint64_t {};

/// One visit of a player. The edge picks it, and never the same twice; to the simulation it is only a name.
enum class SessionId : std::uint64_t {};

/// A small number that indexes arrays. It is used again, but only after every client has had time to forget it.
enum class EntityId : std::uint32_t {};
inline constexpr int entity_id_bits = 20;

template <class Id>
constexpr auto value_of(Id id) {
  return static_cast<std::underlying_type_t<Id>>(id);
}

}  // namespace worldhold
