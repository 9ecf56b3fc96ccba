#pragma once

#include <algorithm>
#include <bit>

#include "survey.hpp"
#include "worldhold/voxel/lanes.hpp"

namespace worldhold::codec {

/// The encoder's one choice: whether to point at an earlier row, and at which. It is no part of the format.
class RowMatcher {
 public:
  explicit RowMatcher(const Survey& survey) : survey_(survey) {
    std::array<std::int16_t, chunk_rows> latest;
    latest.fill(-1);
    for (int at = 0; at < chunk_rows; ++at) {
      twin_[at] = latest[survey.row_at[at]];
      latest[survey.row_at[at]] = static_cast<std::int16_t>(at);
    }
  }

  const Entry* row(int at) const { return survey_.rows[survey_.row_at[at]].voxels(); }
  bool repeats_layer(int first) const {
    return equal_bits(&survey_.row_at[first], &survey_.row_at[first - chunk_side]) == ~0U;
  }

  /// How far back the best copy lies, or 0 where spelling the row out is likely to be cheaper.
  int distance_to_copy(int at) const {
    if (twin_[at] < 0) return 0;
    const int own_gain = std::min(std::popcount(~equal_bits(row(at), row(at) - 1)),
                                  2 * std::popcount(~equal_bits(row(at), row(at - 1))));
    int best_gain = pointer_cost;
    int distance = 0;
    for (int from = twin_[at], tries = 0; from >= 0 && tries < tries_max; from = twin_[from], ++tries) {
      const int gain = own_gain + gain_after(from, at);
      if (gain <= best_gain) continue;
      best_gain = gain;
      distance = at - from;
    }
    return distance;
  }

 private:
  // Gains and costs are roughly in bits.
  static constexpr int pointer_cost = 6;
  static constexpr int tries_max = 24;
  static constexpr int lookahead = 64;

  /// For each further row that the same distance predicts, and that its north and below do not.
  int gain_after(int from, int at) const {
    const auto& ids = survey_.row_at;
    const int end = std::min(at + lookahead, chunk_rows);
    int gain = 0;
    while (++at < end && ids[++from] == ids[at]) {
      gain += ids[at] != ids[at - 1] && (at < chunk_side || ids[at] != ids[at - chunk_side]) ? 2 : 0;
    }
    return gain;
  }

  const Survey& survey_;
  std::array<std::int16_t, chunk_rows> twin_;  // The last equal row before each, or -1.
};

}  // namespace worldhold::codec
