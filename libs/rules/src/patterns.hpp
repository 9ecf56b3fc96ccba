#pragma once

#include <cstdint>
#include <string_view>

namespace worldhold::rules {

enum class Search : std::uint8_t { first, match, each, replace };

/// How many steps Lua's matcher will take, or more than `limit`. No hook can stop that matcher, so it is only called
/// once this rehearsal has shown that it ends in time.
std::uint64_t pattern_steps(std::string_view subject, std::size_t start, std::string_view pattern, Search search,
                            std::uint64_t limit);

}  // namespace worldhold::rules
