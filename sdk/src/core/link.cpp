#include "link.hpp"

#include <algorithm>
#include <utility>

namespace worldhold::sdk {
namespace {

constexpr std::chrono::seconds joining_max{15};
constexpr std::chrono::seconds silence_max{5};
constexpr std::uint32_t first_wait_ms = 250;
constexpr std::uint32_t doublings_max = 4;

}  // namespace

Link::Link(const wh_transport& transport, Instant now)
    : transport_(transport), jitter_(static_cast<std::uint64_t>(now.time_since_epoch().count())), open_at_(now) {}

Link::~Link() {
  close();
  if (transport_.release != nullptr) transport_.release(transport_.context);
}

void Link::poll(wh_client* client, Instant now) {
  if (!open_ && !failure_ && now >= open_at_) {
    open_ = true;
    patience_ = joining_max;
    transport_.open(transport_.context);
  }
  if (open_ && transport_.poll != nullptr) transport_.poll(transport_.context, client);
}

void Link::send(Bytes payload, Duration covering) {
  transport_.send(transport_.context, payload.data(), payload.size());
  bytes_sent_ += payload.size();
  // Counted in ticks and not by the clock, so that a host that has stalled does not blame the server.
  patience_ -= covering;
  if (patience_ < Duration{}) fail({"the server does not answer"});
}

void Link::heard(std::size_t bytes) {
  bytes_received_ += bytes;
  patience_ = silence_max;
}

void Link::fail(LinkFailure failure) {
  if (failure.for_good ? !(failure_ && failure_->for_good) : open_ && !failure_) failure_ = std::move(failure);
}

std::optional<LinkFailure> Link::settle(Instant now) {
  if (!failure_) return std::nullopt;
  close();
  // Spread out, so that a restarted server does not get its whole crowd at once.
  const std::uint32_t wait_ms = first_wait_ms << std::min(failures_++, doublings_max);
  open_at_ = now + std::chrono::milliseconds(wait_ms / 2 + jitter_.below(wait_ms / 2));
  return std::exchange(failure_, std::nullopt);
}

void Link::close() {
  if (std::exchange(open_, false)) transport_.close(transport_.context);
}

}  // namespace worldhold::sdk
