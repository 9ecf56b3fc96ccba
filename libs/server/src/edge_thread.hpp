#pragma once

#include <functional>
#include <mutex>
#include <thread>

#include "archive_thread.hpp"
#include "gateway.hpp"
#include "mailbox.hpp"
#include "metrics.hpp"
#include "worldhold/net/waiter.hpp"

namespace worldhold::server {

/// Runs one edge with its sockets and its clock.
class EdgeThread {
 public:
  EdgeThread(const World& world, net::UdpSocket udp, net::WebSockets& websockets, const netcode::Authority& authority,
             net::Waiter waiter, Metrics& metrics);

  // Any thread may call these.
  void publish(SharedFrame frame);
  void take_commands(Commands& commands) { mailbox_.take(commands); }
  /// Runs `task` on the edge's thread, before its next tick.
  void post(std::function<void(edge::Edge&)> task);

 private:
  void run(const std::stop_token& stop);
  void send_tick();
  void exchange();
  void rest();

  Metrics& metrics_;
  net::Waiter waiter_;
  Mailbox mailbox_;
  std::mutex tasks_mutex_;
  std::vector<std::function<void(edge::Edge&)>> tasks_;  // Guarded by tasks_mutex_.

  std::uint32_t ticks_per_second_;
  std::size_t datagrams_buffered_;
  edge::Edge edge_;
  Gateway gateway_;
  ArchiveThread archive_;
  std::vector<SharedFrame> frames_;
  std::jthread thread_;
};

}  // namespace worldhold::server
