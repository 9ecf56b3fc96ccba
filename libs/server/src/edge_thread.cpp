#include "edge_thread.hpp"

#include <algorithm>

namespace worldhold::server {
namespace {

using namespace std::chrono_literals;

/// With more clients than this, waking for each datagram would cost more than handling it.
constexpr std::uint64_t eager_clients_max = 32;
/// What the kernel charges a socket's buffer for one small datagram.
constexpr std::size_t buffered_datagram_bytes = 1024;

Instant now() { return std::chrono::steady_clock::now(); }

}  // namespace

EdgeThread::EdgeThread(const World& world, std::uint8_t number, Sockets sockets, const netcode::ServerOptions& netcode,
                       Metrics& metrics)
    : metrics_(metrics),
      number_(number),
      websockets_(std::move(sockets.websockets)),
      waiter_(std::move(sockets.waiter)),
      ticks_per_second_(world.settings().motion.ticks_per_second),
      datagrams_buffered_(sockets.udp.receive_buffer_bytes() / buffered_datagram_bytes),
      edge_(edge_options(world.settings(), number, world.node()), world.materials_at_opening()),
      gateway_(edge_, std::move(sockets.udp), *websockets_, netcode),
      archive_(world),
      thread_([this](const std::stop_token& stop) { run(stop); }) {
  pthread_setname_np(thread_.native_handle(), "edge");
}

void EdgeThread::publish(SharedFrame frame) {
  mailbox_.post(std::move(frame));
  waiter_.wake();
}

void EdgeThread::post(std::function<void(edge::Edge&)> task) {
  const std::lock_guard lock(tasks_mutex_);
  tasks_.push_back(std::move(task));
}

void EdgeThread::run(const std::stop_token& stop) {
  const std::stop_callback wake(stop, [this] { waiter_.wake(); });
  while (!stop.stop_requested()) {
    const Instant start = now();
    exchange();
    mailbox_.take(frames_);
    const bool ticks = !frames_.empty();
    if (ticks) send_tick();
    const Instant end = now();
    governor_.observe(end - start, end);
    if (!ticks) rest();
  }
}

void EdgeThread::exchange() {
  gateway_.exchange(now());
  mailbox_.post(edge_.commands());
  archive_.exchange(edge_);
}

void EdgeThread::send_tick() {
  const Instant start = now();
  {
    const std::lock_guard lock(tasks_mutex_);
    for (const auto& task : tasks_) task(edge_);
    tasks_.clear();
  }
  edge_.shed(governor_.level());
  crowded_ = governor_.crowded();
  for (const SharedFrame& frame : frames_) edge_.apply(*frame);
  const std::size_t frames = frames_.size();
  frames_.clear();

  // About one datagram comes in for each that goes out, so reading this often keeps the socket's buffer from filling.
  const std::size_t clients_at_once = std::clamp(datagrams_buffered_ / 4, net::udp_batch_size, 4 * net::udp_batch_size);
  while (edge_.transmit(gateway_, now(), clients_at_once)) exchange();
  gateway_.maintain(now());
  metrics_.record_edge_tick(number_, start, now(), frames, {edge_.counts(), gateway_.traffic(), governor_.level()});
}

void EdgeThread::rest() {
  const std::uint64_t clients = edge_.counts().clients;
  if (clients <= eager_clients_max) {
    waiter_.wait({gateway_.udp_descriptor(), gateway_.websockets_descriptor()}, 100ms);
  } else {
    const Duration quarter_full = Duration(1s) * datagrams_buffered_ / (4 * clients * ticks_per_second_);
    waiter_.wait({}, std::clamp<Duration>(quarter_full, 500us, 8ms));
  }
}

}  // namespace worldhold::server
