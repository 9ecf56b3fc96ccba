#pragma once

#include <algorithm>
#include <utility>
#include "worldhold/base/ring.hpp"
#include "worldhold/base/time.hpp"
#include "worldhold/protocol/acks.hpp"
#include "worldhold/protocol/lane.hpp"

namespace worldhold::edge {

/// Which ticks' states a client has acked. Pages and the near lane consult it when they next need to, so that an ack
/// itself costs the same however much its datagram held.
class TickAcks {
 public:
  /// The tick's state took `datagrams`, from number `first` on.
  void sent(protocol::Sequence first, std::uint8_t datagrams, std::size_t bytes, Tick tick) {
    if (open_.size() == protocol::AckWindow::span) open_.pop_front();
    open_.push_back({first, tick, static_cast<std::uint16_t>(bytes), datagrams});
  }

  /// A tick's bytes share the fate of its first datagram.
  protocol::LaneSender::Progress settle(const protocol::AckWindow& confirmed) {
    protocol::LaneSender::Progress progress;
    for (std::size_t i = 0; i < open_.size(); ++i) {
      Sent& sent = open_[i];
      if (sent.datagrams == 0 || !confirmed.has(sent.first)) continue;
      heard_ = std::max(heard_, sent.tick);
      progress.bytes_acked += std::exchange(sent.bytes, 0);
      while (sent.datagrams > 1 && confirmed.has(sent.first + sent.datagrams - 1)) --sent.datagrams;
      if (sent.datagrams > 1) continue;
      sent.datagrams = 0;
      mark(sent.tick);
    }
    while (!open_.empty() && (open_.front().datagrams == 0 || open_.front().tick + overtaking_ticks_max < heard_)) {
      progress.bytes_lost += open_.pop_front().bytes;
    }
    return progress;
  }

  void prefetch() const {
    if (open_.empty()) return;
    __builtin_prefetch(&open_.front());
    __builtin_prefetch(&open_.back());
  }

  /// The newest tick whose first datagram, which has the near lane, is acked; 0 before the first.
  Tick heard() const { return heard_; }
  /// For how long the state after that one has been waiting for its ack.
  Tick lag(Tick now) const {
    for (std::size_t i = 0; i < open_.size(); ++i) {
      if (open_[i].tick > heard_) return now - open_[i].tick;
    }
    return 0;
  }

  /// Bit n tells whether all of `tick - n` is acked. Ticks that are too old to tell count as lost.
  std::uint32_t up_to(Tick tick) const {
    if (tick > newest_) return tick - newest_ < 32 ? static_cast<std::uint32_t>(bits_) << (tick - newest_) : 0;
    return newest_ - tick < span ? static_cast<std::uint32_t>(bits_ >> (newest_ - tick)) : 0;
  }

 private:
  __extension__ using Bits = unsigned __int128;
  static constexpr Tick span = 128;
  static constexpr Tick overtaking_ticks_max = 4;

  struct Sent {
    protocol::Sequence first = 0;
    Tick tick = 0;
    std::uint16_t bytes = 0;     // Until they are counted.
    std::uint8_t datagrams = 0;  // Up to the last that is not acked.
  };

  void mark(Tick tick) {
    if (tick > newest_) {
      bits_ = tick - newest_ < span ? bits_ << (tick - newest_) : 0;
      newest_ = tick;
    }
    if (newest_ - tick < span) bits_ |= Bits{1} << (newest_ - tick);
  }

  Bits bits_ = 0;
  Tick newest_ = 0, heard_ = 0;
  Ring<Sent> open_;
};

}  // namespace worldhold::edge
