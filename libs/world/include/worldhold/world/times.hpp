#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "worldhold/base/error.hpp"

namespace worldhold {

/// Takes "90s", "2h", "1d12h", "1.5 hours", "3 days" and the like.
Result<std::uint64_t> parse_seconds(std::string_view text);

/// Takes a duration before `now_ms`, as in "2h" or "2h ago"; "now", "today" or "yesterday"; or a date and a time, as in
/// "2026-12-31", "18:00", "2026-12-31 18:00" or "2026-12-31T18:00:05.250Z". A zone such as "+01:00", "UTC" or
/// "Europe/Berlin" may follow; without one it is this process's. Returns milliseconds since 1970.
Result<std::int64_t> parse_time(std::string_view text, std::int64_t now_ms);

/// As in "2026-12-31T18:00:05.250Z".
std::string format_instant(std::int64_t time_ms);

std::int64_t time_now_ms();

}  // namespace worldhold
