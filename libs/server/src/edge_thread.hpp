#pragma once

#include <functional>
#include <mutex>
#include <thread>

#include <atomic>
#include "archive_thread.hpp"
#include "gateway.hpp"
#include "mailbox.hpp"
#include "metrics.hpp"
#include "worldhold/edge/governor.hpp"
#include "worldhold/net/waiter.hpp"

namespace worldhold::server {

/// Runs one edge with its sockets and its clock.
class EdgeThread {
 public:
  struct Sockets {
    net::UdpSocket udp;
    std::unique_ptr<net::WebSockets> websockets;
    net::Waiter waiter;
  };

  EdgeThread(const World& world, std::uint8_t number, Sockets sockets, const netcode::ServerOptions& netcode,
             Metrics& metrics);

  // Any thread may call these.
  void publish(SharedFrame frame);
  void take_commands(Commands& commands) { mailbox_.take(commands); }
  net::WebSocketTaker& websockets() { return *websockets_; }
  /// It has no time for more clients.
  bool crowded() const { return crowded_; }
  /// Runs `task` on the edge's thread, before its next tick.
  void post(std::function<void(edge::Edge&)> task);

 private:
  void run(const std::stop_token& stop);
  void send_tick();
  void exchange();
  void rest();

  Metrics& metrics_;
  std::uint8_t number_;
  std::unique_ptr<net::WebSockets> websockets_;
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
  edge::Governor governor_;
  std::atomic<bool> crowded_ = false;
  std::jthread thread_;
};

}  // namespace worldhold::server
