#pragma once

#include "session.hpp"

namespace worldhold::store {

/// Loads the last checkpoint into a new session, or makes an empty store, and replays the log after it. The result is
/// the round that goes on. If the disk takes no writes, the session can still be read, and its folder holds the error.
[[nodiscard]] Result<Round> recover(Session& session, const Options& options);

}  // namespace worldhold::store
