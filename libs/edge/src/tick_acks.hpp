#pragma once

#include "worldhold/base/ring.hpp"
#include "worldhold/base/time.hpp"
#include "worldhold/protocol/acks.hpp"

namespace worldhold::edge {

/// Which ticks' states a client has acked. Pages and the near lane consult it when they next need to, so that an ack
/// itself costs the same however much its datagram held.
class TickAcks {
 public:
  void sent(protocol::Sequence sequence, Tick tick) {
    if (open_.size() == protocol::AckWindow::span) open_.pop_front();
    open_.push_back({sequence, tick});
  }

  void settle(const protocol::AckWindow& confirmed) {
    for (std::size_t i = 0; i < open_.size(); ++i) {
      if (confirmed.has(open_[i].sequence)) mark(open_[i].tick);
    }
    const auto is_settled = [&](const Sent& sent) {
      return confirmed.has(sent.sequence) || sent.tick + overtaking_ticks_max < newest_;
    };
    while (!open_.empty() && is_settled(open_.front())) open_.pop_front();
  }

  /// 0 before the first.
  Tick newest() const { return newest_; }
  /// Bit n tells of `tick - n`. Ticks that are too old to tell count as lost.
  std::uint32_t up_to(Tick tick) const {
    if (tick > newest_) return tick - newest_ < 32 ? static_cast<std::uint32_t>(bits_) << (tick - newest_) : 0;
    return newest_ - tick < span ? static_cast<std::uint32_t>(bits_ >> (newest_ - tick)) : 0;
  }

 private:
  __extension__ using Bits = unsigned __int128;
  static constexpr Tick span = 128;
  static constexpr Tick overtaking_ticks_max = 4;

  struct Sent {
    protocol::Sequence sequence = 0;
    Tick tick = 0;
  };

  void mark(Tick tick) {
    if (tick > newest_) {
      bits_ = tick - newest_ < span ? bits_ << (tick - newest_) : 0;
      newest_ = tick;
    }
    if (newest_ - tick < span) bits_ |= Bits{1} << (newest_ - tick);
  }

  Bits bits_ = 0;
  Tick newest_ = 0;
  Ring<Sent> open_;
};

}  // namespace worldhold::edge
