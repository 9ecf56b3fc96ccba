#pragma once

#include "session.hpp"

namespace worldhold::edge {

/// Fills each client's datagrams for a tick: one with its state, and more while its lanes have a backlog.
class Packer {
 public:
  Packer(const EdgeOptions& options, Crowd& crowd);

  void begin_tick();
  void send(Session& session, Transport& transport, Instant now);

  std::uint64_t pages_sent() const { return scratch_.pages_sent; }

 private:
  std::uint8_t* write_state(Session& session, std::uint8_t* start, Instant now);
  void send_backlog(Session& session, Transport& transport, Instant now);

  Crowd& crowd_;
  PageScratch scratch_;
  std::int32_t range_;
  std::int32_t tick_bytes_;
  std::uint32_t near_count_;
  Tick silence_ticks_;

  // The datagrams for backlogs are shared out among as many as had one on the tick before.
  std::uint32_t backlogged_ = 0;
  std::uint32_t backlog_datagrams_ = 0;
  std::uint32_t backlog_every_ticks_ = 1;
};

}  // namespace worldhold::edge
