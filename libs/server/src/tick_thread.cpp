#include "tick_thread.hpp"

namespace worldhold::server {
namespace {

/// After a longer stall the lost time is given up, since a burst of ticks would only make clients lurch.
constexpr int catch_up_ticks_max = 4;

void run_ticks(const std::stop_token& stop, World& world, FramePool& frames, Edges& edges, Errands& errands,
               Metrics& metrics) {
  using Clock = std::chrono::steady_clock;
  const Duration period = Duration(std::chrono::seconds(1)) / world.settings().motion.ticks_per_second;
  const bool has_clients = world.takes_clients();
  Commands commands;
  for (Instant due = Clock::now(); !stop.stop_requested();
       std::this_thread::sleep_until(due = world.align(due + period))) {
    const Instant start = Clock::now();
    due = std::max(due, start - catch_up_ticks_max * period);
    edges.take_commands(commands);
    errands.take_replies(commands);
    std::shared_ptr<Frame> frame = frames.take();
    const Duration waited = world.tick(commands, *frame);
    metrics.record_tick(start + waited, Clock::now());
    if (frame->tick % world.settings().motion.ticks_per_second == 0) metrics.sample(world.status());
    errands.post(frame->errands);
    // A server that never has clients need not keep track of what they would see.
    if (!has_clients) frame->clear();
    edges.publish(frame);
  }
}

}  // namespace

TickThread::TickThread(World& world, FramePool& frames, Edges& edges, Errands& errands, Metrics& metrics)
    : thread_([&](const std::stop_token& stop) { run_ticks(stop, world, frames, edges, errands, metrics); }) {
  pthread_setname_np(thread_.native_handle(), "tick");
}

}  // namespace worldhold::server
