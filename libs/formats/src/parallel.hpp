#pragma once

#include <functional>

#include "worldhold/base/error.hpp"

namespace worldhold::formats {

/// The cores that this process may run on.
std::size_t worker_count();

/// Calls `work(worker, job)` for each job below `jobs`, with `worker` below worker_count(). The first error ends it.
[[nodiscard]] Result<void> run_in_parallel(std::size_t jobs,
                                           const std::function<Result<void>(std::size_t, std::size_t)>& work);

}  // namespace worldhold::formats
