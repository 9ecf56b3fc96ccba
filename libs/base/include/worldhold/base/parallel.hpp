#pragma once

#include <sched.h>

#include <atomic>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "worldhold/base/error.hpp"

namespace worldhold {

/// The cores that this process may run on.
inline std::size_t worker_count() {
  static const std::size_t count = [] {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  }();
  return count;
}

/// Calls `work(worker, job)` for each job below `jobs`, with `worker` below `workers`. The first error ends it.
[[nodiscard]] inline Result<void> run_in_parallel(std::size_t jobs,
                                                  const std::function<Result<void>(std::size_t, std::size_t)>& work,
                                                  std::size_t workers = worker_count()) {
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  Result<void> outcome;
  std::size_t failed_job = jobs;
  const auto take_jobs = [&](std::size_t worker) {
    for (std::size_t job = next++; job < jobs; job = next++) {
      Result<void> done = work(worker, job);
      if (done) continue;
      next = jobs;
      // All earlier jobs have begun, so keeping the earliest error makes the message the same on every run.
      const std::lock_guard lock(mutex);
      if (job < failed_job) outcome = std::move(done);
      failed_job = std::min(failed_job, job);
    }
  };
  {
    std::vector<std::jthread> helpers;
    for (std::size_t worker = 1; worker < std::min(workers, jobs); ++worker) {
      helpers.emplace_back(take_jobs, worker);
    }
    take_jobs(0);
  }
  return outcome;
}

}  // namespace worldhold
