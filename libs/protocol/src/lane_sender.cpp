#include <algorithm>
#include <cstring>

#include "worldhold/protocol/lane.hpp"

namespace worldhold::protocol {
namespace {

/// Tag, offset and size.
constexpr std::size_t segment_head_bytes = 7;
/// A lost segment goes out again uncut, so it has to fit in any datagram that holds nothing but a header and inputs.
constexpr std::size_t beside_segment_bytes = 80;
/// A datagram counts as lost once this many later ones have been acked.
constexpr std::int32_t overtaken_by = 3;
/// Both ends send once a tick, so an ack may rightly wait that long.
constexpr auto ack_delay = std::chrono::milliseconds(120);

}  // namespace

void LaneSender::push(MessageRef message) {
  queued_to_ += message.bytes().size();
  queue_.push_back({std::move(message), queued_to_});
}

LaneSender::Progress LaneSender::settle(const AckWindow& confirmed, Instant now) {
  Progress progress;
  const Instant overdue = now - 2 * round_trip_ - ack_delay;
  for (std::size_t i = 0; i < segments_.size(); ++i) {
    Segment& segment = segments_[i];
    if (segment.fate != Fate::flying) continue;
    if (confirmed.has(segment.sequence)) {
      segment.fate = Fate::acked;
      progress.bytes_acked += segment.size;
      round_trip_ += (now - segment.sent_at - round_trip_) / 8;
    } else if (static_cast<std::int32_t>(confirmed.newest - segment.sequence) >= overtaken_by) {
      segment.fate = Fate::lost;
    } else if (segment.sent_at < overdue && !trusts_delivery_) {
      segment.fate = Fate::lost;
      // On a slower link than was guessed, every segment would time out before its ack could correct the guess.
      if (i == 0) round_trip_ = std::min<Duration>(round_trip_ * 3 / 2, std::chrono::seconds(1));
    }
    if (segment.fate == Fate::lost) {
      progress.bytes_lost += segment.size;
      ++lost_count_;
    }
  }
  in_flight_ -= progress.bytes_acked + progress.bytes_lost;
  while (!segments_.empty() && segments_.front().fate == Fate::acked) acked_to_ += segments_.pop_front().size;
  while (!queue_.empty() && queue_.front().end <= acked_to_) queue_.pop_front();
  return progress;
}

LaneSender::Segment* LaneSender::next_segment(std::size_t room) {
  for (std::size_t i = 0; lost_count_ > 0; ++i) {
    if (segments_[i].fate != Fate::lost) continue;
    if (segments_[i].size > room) return nullptr;
    --lost_count_;
    return &segments_[i];
  }
  const auto size =
      static_cast<std::uint16_t>(std::min<std::uint64_t>({sendable(), room, payload_bytes_ - beside_segment_bytes}));
  if (size == 0) return nullptr;
  segments_.push_back({.offset = sent_to_, .size = size});
  sent_to_ += size;
  return &segments_[segments_.size() - 1];
}

std::uint8_t* LaneSender::write(std::uint8_t* out, const std::uint8_t* end, Sequence sequence, Instant now) {
  if (end - out <= static_cast<std::ptrdiff_t>(segment_head_bytes)) return out;
  Segment* segment = next_segment(static_cast<std::size_t>(end - out) - segment_head_bytes);
  if (segment == nullptr) return out;
  segment->sent_at = now;
  segment->sequence = sequence;
  segment->fate = Fate::flying;
  in_flight_ += segment->size;
  write_tag(out, limits_.section);
  save(out + 1, static_cast<std::uint32_t>(segment->offset));
  save(out + 5, segment->size);
  copy_out(segment->offset, {out + segment_head_bytes, segment->size});
  return out + segment_head_bytes + segment->size;
}

void LaneSender::copy_out(std::uint64_t offset, MutableBytes out) const {
  std::size_t index = 0;
  for (std::size_t past = queue_.size(); index < past;) {
    const std::size_t middle = (index + past) / 2;
    if (queue_[middle].end <= offset) {
      index = middle + 1;
    } else {
      past = middle;
    }
  }
  for (; !out.empty(); ++index) {
    const Bytes rest = queue_[index].message.bytes().last(static_cast<std::size_t>(queue_[index].end - offset));
    const std::size_t size = std::min(rest.size(), out.size());
    std::memcpy(out.data(), rest.data(), size);
    out = out.subspan(size);
    offset += size;
  }
}

}  // namespace worldhold::protocol
