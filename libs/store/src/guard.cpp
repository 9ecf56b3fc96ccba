#include "guard.hpp"

#include <csignal>
#include <mutex>
#include <utility>

namespace worldhold::store {
namespace {

// A signal's disposition belongs to the process, so this cannot belong to a store.
struct sigaction earlier_bus_action;

void on_bus_error(int signal, siginfo_t* info, void* context) {
  const bool from_memory = info->si_code > 0;
  if (from_memory && bus_escape != nullptr) siglongjmp(*std::exchange(bus_escape, nullptr), 1);
  if ((earlier_bus_action.sa_flags & SA_SIGINFO) != 0) return earlier_bus_action.sa_sigaction(signal, info, context);
  sigaction(SIGBUS, &earlier_bus_action, nullptr);
  raise(SIGBUS);
}

}  // namespace

void install_bus_guard() {
  static std::once_flag once;
  std::call_once(once, [] {
    struct sigaction action {};
    action.sa_sigaction = on_bus_error;
    // Without NODEFER each guarded read would have to save the signal mask, which is a system call.
    action.sa_flags = SA_SIGINFO | SA_NODEFER;
    sigaction(SIGBUS, &action, &earlier_bus_action);
  });
}

}  // namespace worldhold::store
