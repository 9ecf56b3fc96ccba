#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include "worldhold/base/ring.hpp"
#include "worldhold/base/time.hpp"
#include "worldhold/protocol/acks.hpp"
#include "worldhold/protocol/datagram.hpp"
#include "worldhold/protocol/message_pool.hpp"

// A lane is a reliable, ordered stream of messages. It is cut into segments, which ride in whatever datagram has room.
namespace worldhold::protocol {

struct LaneLimits {
  Section section;
  std::uint32_t window_bytes;  // Sent and not yet acked in order; also what the receiver holds out of order.
  std::uint32_t message_bytes_max;
};

inline constexpr LaneLimits request_lane{Section::events, 4 << 10, 2 << 10};
inline constexpr LaneLimits event_lane{Section::events, 128 << 10, 16 << 20};
inline constexpr LaneLimits chunk_lane{Section::chunks, 512 << 10, 16 << 20};

class LaneSender {
 public:
  /// What the acks showed since the last look.
  struct Progress {
    std::uint32_t bytes_acked = 0;
    std::uint32_t bytes_lost = 0;
  };

  explicit LaneSender(const LaneLimits& limits) : limits_(limits) {}

  /// Call it before the first write(), where payloads are smaller than the protocol allows.
  void limit_payload(std::size_t bytes) { payload_bytes_ = static_cast<std::uint16_t>(bytes); }
  /// For a transport that loses nothing: a late ack then means a busy peer, which sending again would only burden.
  void trust_delivery() { trusts_delivery_ = true; }
  void push(MessageRef message);
  /// Frees what has arrived, and marks what has not for sending again.
  Progress settle(const AckWindow& confirmed, Instant now);
  /// Writes one section, of lost bytes before new ones, into datagram `sequence`. Returns its end: `out` if nothing
  /// fitted.
  std::uint8_t* write(std::uint8_t* out, const std::uint8_t* end, Sequence sequence, Instant now);

  bool idle() const { return queue_.empty(); }
  bool has_losses() const { return lost_count_ > 0; }
  bool wants_to_write() const { return lost_count_ > 0 || sendable() > 0; }
  std::size_t messages_queued() const { return queue_.size(); }
  /// Queued and not yet acked.
  std::uint64_t backlog_bytes() const { return queued_to_ - acked_to_; }
  std::uint32_t bytes_in_flight() const { return in_flight_; }
  Duration round_trip() const { return round_trip_; }

 private:
  struct Queued {
    MessageRef message;
    std::uint64_t end = 0;
  };
  enum class Fate : std::uint8_t { flying, lost, acked };
  struct Segment {
    std::uint64_t offset = 0;
    Instant sent_at;
    Sequence sequence = 0;
    std::uint16_t size = 0;
    Fate fate = Fate::lost;
  };

  std::uint64_t sendable() const { return std::min(queued_to_, acked_to_ + limits_.window_bytes) - sent_to_; }
  Segment* next_segment(std::size_t room);
  void copy_out(std::uint64_t offset, MutableBytes out) const;

  LaneLimits limits_;
  std::uint16_t payload_bytes_ = payload_bytes_max;
  bool trusts_delivery_ = false;
  std::uint32_t lost_count_ = 0, in_flight_ = 0;
  std::uint64_t acked_to_ = 0, sent_to_ = 0, queued_to_ = 0;  // Offsets in the stream.
  Ring<Queued> queue_;
  Ring<Segment> segments_;  // From acked_to_ to sent_to_.
  Duration round_trip_ = std::chrono::milliseconds(150);
};

class LaneReceiver {
 public:
  explicit LaneReceiver(const LaneLimits& limits) : limits_(limits) {}

  /// Reads a section whose tag has been read. A segment outside the window fails the reader.
  void read(ByteReader& in);
  /// The next whole message, which lasts until the next call of either function.
  std::optional<Bytes> next();
  /// The peer announced a message past the limit, so the stream cannot go on.
  bool broken() const { return broken_; }

 private:
  struct Range {
    std::uint32_t begin, end;
  };

  LaneLimits limits_;
  bool broken_ = false;
  std::uint32_t start_ = 0;     // The stream offset of bytes_[0], which may wrap. The rest index bytes_.
  std::uint32_t consumed_ = 0;  // Handed out by next().
  std::uint32_t whole_ = 0;     // No gap before this.
  Buffer bytes_;
  std::vector<Range> early_;  // What has arrived after a gap, in order.
};

}  // namespace worldhold::protocol
