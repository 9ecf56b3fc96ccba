#pragma once

#include <array>

#include "worldhold/protocol/lane.hpp"
#include "worldhold/protocol/messages.hpp"
#include "worldhold/protocol/near.hpp"

namespace worldhold::client {

/// One tick's state, with the other entities still encoded.
struct StateSections {
  protocol::OwnState own;
  protocol::NearSection near;
  Bytes pages;
};

/// The avatar's state in a payload that has one, which is always its first section.
std::optional<protocol::OwnState> peek_own_state(Bytes payload);

/// The client's end of one session: acks, lanes and inputs, over any transport that carries whole payloads.
/// Touches no socket or clock. One thread at a time.
class Connection {
 public:
  class Listener {
   public:
    virtual void on_message(const protocol::ServerMessage& message) = 0;
    /// False if it could not be decoded: it is then not acked, and the server will not build on it.
    /// States may come out of order.
    virtual bool on_state(const StateSections& state) = 0;
    /// Likewise, for the pages in a further datagram of that tick.
    virtual bool on_pages(Tick tick, Bytes pages) = 0;

   protected:
    ~Listener() = default;
  };

  /// False for a payload that is malformed.
  bool receive(Bytes payload, Instant now, Listener& listener);

  /// Queues one tick's input, and returns its sequence number.
  std::uint32_t steer(const Input& input);
  void send(const protocol::ClientMessage& message) { requests_.push(pool_.make(message)); }

  /// Writes a payload into `out`, which holds protocol::payload_bytes_max, and returns its size.
  /// Call it once a tick even with nothing to say: it carries the acks.
  std::size_t transmit(MutableBytes out, Instant now);

  /// Includes the wait for the server's tick.
  Duration round_trip() const { return round_trip_; }

 private:
  bool deliver(Bytes bytes, Listener& listener);
  bool deliver(protocol::LaneReceiver& lane, Listener& listener);
  void time_acks(const protocol::Acks::Header& header, Instant now);

  protocol::MessagePool pool_;
  protocol::Acks acks_;
  protocol::LaneSender requests_{protocol::request_lane};
  protocol::LaneReceiver events_{protocol::event_lane};
  protocol::LaneReceiver chunks_{protocol::chunk_lane};
  protocol::RecentInputs inputs_;
  std::uint32_t input_applied_ = 0;
  std::size_t payload_bytes_ = protocol::payload_bytes_min;
  std::array<Instant, protocol::AckWindow::span> sent_at_{};
  Duration round_trip_{};
};

}  // namespace worldhold::client
