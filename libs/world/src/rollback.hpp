#pragma once

#include "json.hpp"
#include "routes.hpp"
#include "worldhold/history/event.hpp"

namespace worldhold::world {

/// Says what taking the filter's events back would do or, with `apply`, does it, in steps that each leave the world
/// whole.
Result<Json> roll_back(const Services& world, history::Filter filter, bool apply);
/// Goes on with those that a crash or a stop has cut short.
[[nodiscard]] Result<void> finish_rollbacks(const Services& world);

/// Brings the history up to all that has been reported saved.
[[nodiscard]] Result<void> catch_up_history(const Services& world);
/// The filter that a RollbackEntry holds.
Result<history::Filter> filter_of(const history::RollbackEntry& entry);

}  // namespace worldhold::world
