#pragma once

#include <chrono>
#include <cstdint>

namespace worldhold {

/// Logic is handed the time; only the shell around it reads a clock.
using Instant = std::chrono::steady_clock::time_point;
using Duration = std::chrono::steady_clock::duration;

/// A step of the simulation, counted from 1 at each start. It lasts for over two years at 60 Hz.
using Tick = std::uint32_t;

}  // namespace worldhold
