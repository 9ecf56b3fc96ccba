#pragma once

#include <atomic>
#include <csetjmp>

namespace worldhold::store {

/// Installs a SIGBUS handler, once. It passes on every signal that does not come from a guarded read.
void install_bus_guard();

inline thread_local sigjmp_buf* bus_escape = nullptr;

/// Runs a read of mapped memory. False if it says so, or if the file was cut short or the device failed.
/// `read` is left by a jump, so it may own nothing that has a destructor.
template <class Read>
bool guarded(Read&& read) {
  sigjmp_buf escape;
  if (sigsetjmp(escape, 0) != 0) return false;
  bus_escape = &escape;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  const bool done = read();
  std::atomic_signal_fence(std::memory_order_seq_cst);
  bus_escape = nullptr;
  return done;
}

}  // namespace worldhold::store
