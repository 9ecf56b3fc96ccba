#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace worldhold::netcode {

inline constexpr std::size_t payload_bytes_max = 1200;

/// Why a packet was ignored.
enum class Drop : std::uint8_t {
  malformed,
  wrong_protocol,  // Another version of netcode, or another protocol id.
  unknown_sender,
  forged,
  replayed,
  token_expired,
  token_reused,
  wrong_server,  // A good token that does not name this server.
  redundant,     // A part of a handshake that is over. Loss and delay cause these.
  overloaded,    // Too many handshakes at once; the client tries again.
};
inline constexpr std::size_t drop_reasons = 10;

/// The enumerator's spelling, for metrics.
std::string_view name_of(Drop reason);

/// Indexed by Drop.
using DropCounts = std::array<std::uint64_t, drop_reasons>;

}  // namespace worldhold::netcode
