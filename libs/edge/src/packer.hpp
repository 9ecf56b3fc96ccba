#pragma once

#include "crowd.hpp"
#include "session.hpp"

namespace worldhold::edge {

/// Fills each client's datagrams for a tick: its state, in as many as its budget allows, and then its lanes' backlog.
class Packer {
 public:
  Packer(const EdgeOptions& options, Crowd& crowd, protocol::MessagePool& pool);

  void begin_tick();
  void send(Session& session, Transport& transport, Instant now);
  void shed(int level);
  std::uint64_t pages_sent() const { return scratch_.pages_sent; }

 private:
  /// The part of a datagram that may be written. The last page may pass `enough`.
  struct Room {
    std::uint8_t *start, *enough, *end;
  };

  std::int32_t budget_of(const Link& link) const;
  void choose_pages(Session& session, std::int32_t budget);
  /// Returns the bytes that it has spent.
  std::int32_t send_state(Session& session, Transport& transport, Instant now);
  std::uint8_t* write_own_and_near(Session& session, std::uint8_t* at, std::int32_t budget);
  std::uint8_t* write_rest(Session& session, std::uint8_t* at, const Room& room, bool is_first);
  void send_backlog(Session& session, Transport& transport, Instant now);

  Crowd& crowd_;
  protocol::MessagePool& pool_;
  PageScratch scratch_;
  NearScratch near_scratch_;
  Buffer echo_;
  std::int32_t range_, payload_bytes_;
  std::uint32_t visible_max_;
  Tick ticks_per_second_;
  std::int32_t full_tick_bytes_, tick_bytes_;
  // The datagrams for backlogs are shared out among as many as had one on the tick before.
  std::uint32_t backlogged_ = 0;
  std::uint32_t backlog_datagrams_ = 0;
  std::uint32_t backlog_every_ticks_ = 1;
};

}  // namespace worldhold::edge
