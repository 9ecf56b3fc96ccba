#pragma once

#include <array>
#include <vector>

#include "page_grid.hpp"

namespace worldhold::edge {

/// Encodes a page once a tick for each baseline that any client has, and remembers what was sent to be later baselines.
class PageCache {
 public:
  /// `details` is by entity.
  PageCache(const PageGrid& grid, const std::vector<Buffer>& details) : grid_(grid), details_(details) {}

  /// Call it when the grid has all of the tick's changes.
  void begin_tick(Tick tick);

  /// The page's update from tick `baseline`, on which this cache gave it out; 0 for none. Lasts until the next call.
  /// A page may be asked for only on ticks of one parity.
  Bytes update(protocol::PageId id, Tick baseline) {
    const Tick age =
        baseline == 0 || tick_ - baseline > protocol::baseline_age_max ? protocol::keyframe : tick_ - baseline;
    if (heads_[id].tick == tick_) {
      for (std::uint32_t at = heads_[id].first; at != none; at = encodings_[at].next) {
        if (encodings_[at].age == age) return {&bytes_[encodings_[at].offset], encodings_[at].size};
      }
    }
    return encode(id, static_cast<std::uint8_t>(age));
  }

  std::uint64_t encoded() const { return encoded_; }

 private:
  static constexpr std::uint32_t none = UINT32_MAX;
  static constexpr Tick ticks_kept = protocol::baseline_age_max + 1;

  struct Head {
    Tick tick = 0;
    std::uint32_t first = none;
  };
  struct Encoding {
    std::uint32_t offset, next;
    std::uint16_t size;
    std::uint8_t age;
  };

  Bytes encode(protocol::PageId id, std::uint8_t age);
  void remember(protocol::PageId id);
  protocol::PageState recall(protocol::PageId id, Tick tick) const;

  const PageGrid& grid_;
  const std::vector<Buffer>& details_;
  Tick tick_ = 0;
  std::uint64_t encoded_ = 0;

  // This tick's encodings, in a list for each page.
  std::vector<Head> heads_;
  std::vector<Encoding> encodings_;
  Buffer bytes_;
  std::size_t bytes_used_ = 0;

  /// For each recent tick, the pages that were sent: a mask, then the entity and pose of each occupied slot.
  std::array<std::vector<std::uint32_t>, ticks_kept> history_;
  /// By page and tick / 2, where in that tick's history it is.
  std::vector<std::array<std::uint32_t, ticks_kept / 2>> places_;
};

}  // namespace worldhold::edge
