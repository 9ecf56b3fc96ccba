#include "page_cache.hpp"
#include "worldhold/protocol/details.hpp"

namespace worldhold::edge {

using protocol::PageId;
using protocol::PageState;

void PageCache::begin_tick(Tick tick) {
  tick_ = tick;
  heads_.resize(grid_.size());
  places_.resize(grid_.size());
  encodings_.clear();
  bytes_used_ = 0;
  history_[tick % ticks_kept].clear();
}

Bytes PageCache::encode(PageId id, std::uint8_t age) {
  Head& head = heads_[id];
  if (head.tick != tick_) {
    head = {tick_, none};
    remember(id);
  }
  if (bytes_.size() < bytes_used_ + protocol::page_bytes_max) bytes_.resize(2 * bytes_used_ + protocol::page_bytes_max);
  std::uint8_t* start = &bytes_[bytes_used_];
  std::uint32_t described = 0;
  for_each_bit(grid_[id].detailed, [&](int slot) {
    described |= std::uint32_t{age == protocol::keyframe || grid_[id].described[slot] > tick_ - age} << slot;
  });
  std::uint8_t* end = protocol::write_page_head(start, id, age | (described != 0 ? protocol::page_details_flag : 0));
  const PageState& page = grid_[id].state;
  if (age == protocol::keyframe) {
    end = protocol::write_page(end, page, nullptr, 0);
  } else {
    const PageState baseline = recall(id, tick_ - age);
    std::uint32_t removed = 0;
    for_each_bit(baseline.occupied & ~page.slots_shared_with(baseline),
                 [&](int slot) { removed |= std::uint32_t{!grid_.holds(baseline.entities[slot])} << slot; });
    end = protocol::write_page(end, page, &baseline, removed);
  }
  if (described != 0) *end++ = static_cast<std::uint8_t>(std::popcount(described));
  for_each_bit(described,
               [&](int slot) { end = protocol::write_listed(end, slot, details_[value_of(page.entities[slot])]); });
  const auto size = static_cast<std::uint16_t>(end - start);
  encodings_.push_back({static_cast<std::uint32_t>(bytes_used_), head.first, size, age});
  head.first = static_cast<std::uint32_t>(encodings_.size() - 1);
  bytes_used_ += size;
  ++encoded_;
  return {start, size};
}

void PageCache::remember(PageId id) {
  const PageState& page = grid_[id].state;
  std::vector<std::uint32_t>& words = history_[tick_ % ticks_kept];
  std::size_t at = places_[id][tick_ % ticks_kept / 2] = static_cast<std::uint32_t>(words.size());
  words.resize(at + 1 + 2 * static_cast<std::size_t>(std::popcount(page.occupied)));
  words[at++] = page.occupied;
  for_each_bit(page.occupied, [&](int slot) {
    words[at++] = value_of(page.entities[slot]);
    words[at++] = page.poses[slot];
  });
}

PageState PageCache::recall(PageId id, Tick tick) const {
  const std::uint32_t* words = &history_[tick % ticks_kept][places_[id][tick % ticks_kept / 2]];
  PageState page{.cell = grid_[id].state.cell, .occupied = *words++};
  for_each_bit(page.occupied, [&](int slot) {
    page.entities[slot] = EntityId{*words++};
    page.poses[slot] = *words++;
  });
  return page;
}

}  // namespace worldhold::edge
