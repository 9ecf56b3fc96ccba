#include "worldhold/net/waiter.hpp"

#include <poll.h>
#include <sys/eventfd.h>

#include <algorithm>

#include "sockets.hpp"

namespace worldhold::net {

Result<Waiter> Waiter::create() {
  Descriptor event(::eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC));
  if (!event) return system_failure("create an eventfd");
  return Waiter(std::move(event));
}

// Not epoll: a socket in an epoll set runs its callback for every datagram in or out, even while nobody waits.
bool Waiter::wait(std::initializer_list<int> readable, Duration timeout) {
  std::array<pollfd, 8> watched{{{descriptor(), POLLIN, 0}}};
  ensure(readable.size() < watched.size(), "a wait names at most 7 descriptors");
  std::ranges::transform(readable, &watched[1], [](int number) { return pollfd{number, POLLIN, 0}; });
  const std::int64_t nanoseconds = std::max(std::chrono::nanoseconds(timeout).count(), std::int64_t{0});
  const timespec limit{nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000};
  ::ppoll(watched.data(), readable.size() + 1, &limit, nullptr);
  eventfd_t wakes = 0;
  return watched[0].revents != 0 && ::eventfd_read(descriptor(), &wakes) == 0;
}

void Waiter::wake() const { ::eventfd_write(descriptor(), 1); }

}  // namespace worldhold::net
