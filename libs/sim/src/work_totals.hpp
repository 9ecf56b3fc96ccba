#pragma once

#include <algorithm>
#include <vector>

#include "worldhold/base/hash_map.hpp"

namespace worldhold::sim {

/// Sums work by key in bounded memory. Once full it forgets all but the costliest, so that newcomers still count.
template <class Key>
class WorkTotals {
 public:
  static constexpr std::size_t keys_max = 1 << 16, keys_kept = 1 << 10;

  void add(Key key, std::uint64_t work) {
    if (totals_.size() == keys_max && !totals_.contains(key)) {
      const auto kept = costliest(keys_kept);
      totals_.clear();
      totals_.insert(kept.begin(), kept.end());
    }
    totals_[key] += work;
  }

  std::vector<std::pair<Key, std::uint64_t>> costliest(std::size_t count) const {
    std::vector<std::pair<Key, std::uint64_t>> top(std::min(count, totals_.size()));
    std::partial_sort_copy(totals_.begin(), totals_.end(), top.begin(), top.end(),
                           [](const auto& a, const auto& b) { return a.second > b.second; });
    return top;
  }

 private:
  HashMap<Key, std::uint64_t> totals_;
};

}  // namespace worldhold::sim
