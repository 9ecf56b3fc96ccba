#pragma once

#include <sys/resource.h>
#include <unistd.h>
#include <future>

namespace worldhold {

/// Runs `work`, and any thread that it starts, only when the ticks leave a core free. It takes a thread of its own,
/// since one that has lowered its priority cannot raise it again.
template <class Work>
auto in_the_background(const Work& work) {
  const auto run = [&] {
    ::setpriority(PRIO_PROCESS, ::gettid(), 19);
    return work();
  };
  return std::async(std::launch::async, run).get();
}

}  // namespace worldhold
