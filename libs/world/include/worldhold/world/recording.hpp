#pragma once

#include <filesystem>
#include "worldhold/base/time.hpp"
#include "worldhold/sim/game.hpp"

namespace worldhold {

struct Replayed {
  Tick tick = 0;
  std::uint64_t world_hash = 0;
  Duration took{};  // Since the tick before.
};

/// Plays what OpenOptions::record has written, and calls `each_tick` once a tick has given the recorded hash.
/// A file that is cut short plays as far as it goes.
[[nodiscard]] Result<void> replay_recording(const std::filesystem::path& file, const GameMaker& make_game,
                                            const std::function<void(const Replayed&)>& each_tick);

}  // namespace worldhold
