#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <vector>
#include "worldhold/base/time.hpp"

namespace worldhold::edge {

/// Sorts subscriptions by urgency in one pass: a list for each quarter of a power of two.
class Ranking {
 public:
  /// Empties it, for indices below `count`.
  void reset(std::size_t count) {
    if (next_.size() < count) next_.resize(count);
    used_ = 0;
  }

  void add(std::uint32_t index, Tick age, std::uint32_t weight) {
    // Age counts for more as it grows, so that even the furthest page comes before its baseline is too old.
    const Tick bounded = std::min<Tick>(age, 255);
    const auto urgency =
        static_cast<float>(static_cast<std::int32_t>((bounded + bounded * bounded / 64) * weight + 16));
    link(index, std::min((std::bit_cast<std::uint32_t>(urgency) >> 21) - (127 + 4) * 4, top_));
  }
  void put_first(std::uint32_t index) { link(index, top_); }

  bool empty() const { return used_ == 0; }
  std::uint32_t pop() {
    const int rank = 63 - std::countl_zero(used_);
    const std::uint32_t index = heads_[rank];
    heads_[rank] = next_[index];
    used_ ^= std::uint64_t{next_[index] == end_} << rank;
    return index;
  }

 private:
  static constexpr std::uint32_t end_ = UINT32_MAX, top_ = 63;

  void link(std::uint32_t index, std::uint32_t rank) {
    next_[index] = (used_ >> rank & 1) != 0 ? heads_[rank] : end_;
    heads_[rank] = index;
    used_ |= std::uint64_t{1} << rank;
  }

  std::vector<std::uint32_t> next_;
  std::array<std::uint32_t, top_ + 1> heads_{};
  std::uint64_t used_ = 0;
};

}  // namespace worldhold::edge
