#pragma once

#include "pace.hpp"
#include "tick_acks.hpp"
#include "worldhold/protocol/lane.hpp"

namespace worldhold::edge {

/// How many bytes of the reliable lanes may be on their way: it grows with each ack and shrinks at a loss.
class CongestionWindow {
 public:
  void update(protocol::LaneSender::Progress progress, Instant now, Duration round_trip) {
    if (progress.bytes_lost == 0) {
      // It doubles each round trip at first, and after a loss adds a datagram.
      const std::uint64_t acked = progress.bytes_acked;
      const std::uint64_t growth = bytes_ < threshold_ ? acked : acked * protocol::payload_bytes_max / bytes_;
      bytes_ = static_cast<std::uint32_t>(std::min<std::uint64_t>(bytes_ + growth, most));
    } else if (now >= recovered_at_) {
      bytes_ = threshold_ = std::max(bytes_ / 10 * 7, least);
      recovered_at_ = now + round_trip;
    }
  }
  std::uint32_t bytes() const { return bytes_; }

 private:
  static constexpr std::uint32_t least = 2 * protocol::payload_bytes_max;
  static constexpr std::uint32_t most = 256 << 10;

  std::uint32_t bytes_ = 10 * protocol::payload_bytes_max;
  std::uint32_t threshold_ = most;
  Instant recovered_at_;
};

/// The server's end of one client's acks and lanes.
struct Link {
  /// Takes in the acks that have come since the last tick.
  void settle(Instant now) {
    pace.count(ticks.settle(acks.confirmed()));
    for (protocol::LaneSender* lane : {&events, &chunks}) {
      if (lane->idle()) continue;
      const protocol::LaneSender::Progress progress = lane->settle(acks.confirmed(), now);
      window.update(progress, now, lane->round_trip());
      pace.count(progress);
    }
  }
  /// Whether the lanes have more to send than the state's datagram took, and the link can bear it.
  bool wants_more() const {
    return (events.wants_to_write() || chunks.wants_to_write()) &&
           events.bytes_in_flight() + chunks.bytes_in_flight() < window.bytes();
  }

  protocol::Acks acks;
  TickAcks ticks;
  protocol::LaneSender events{protocol::event_lane};
  protocol::LaneSender chunks{protocol::chunk_lane};
  protocol::LaneReceiver requests{protocol::request_lane};
  CongestionWindow window;
  Pace pace;
  std::int32_t lane_credit_bytes = 0;  // What the pace leaves after the state.
};

}  // namespace worldhold::edge
