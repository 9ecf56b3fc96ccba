#pragma once

#include "entries.hpp"
#include "worldhold/sim/game.hpp"

namespace worldhold::sim {

/// A timer's entry sorts by when it is due, so the entries are the queue. Its value is a happening::TimerFired.
struct TimerKey {
  std::int64_t due_ms = 0;
  Handle owner{};
  std::uint64_t nonce = 0;

  static constexpr std::size_t size = 25;
  static TimerKey in(std::string_view key) {
    return {number_in(key, 1), Handle{number_in(key, timer_owner_at)}, static_cast<std::uint64_t>(number_in(key, 17))};
  }
  std::string key() const { return key_on(Shelf::timers, due_ms, value_of(owner), nonce); }
};

inline std::string mute_key(AvatarId avatar) { return key_on(Shelf::mutes, value_of(avatar)); }

}  // namespace worldhold::sim
