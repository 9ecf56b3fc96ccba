#pragma once

#include <algorithm>
#include <bit>

#include "range_coder.hpp"
#include "survey.hpp"
#include "worldhold/voxel/lanes.hpp"

namespace worldhold::codec {

/// The finished rows around the one being coded. North is -z.
struct RowsAround {
  const Entry* north;
  const Entry* below;
  const Entry* below_north;
  const Entry* below_south;
  bool on_edge;  // Some of them lie outside the chunk, and others stand in.
};

/// Codes the voxels of a row as answers to "is it this one?", asked of the likeliest materials first.
class VoxelModel {
 public:
  explicit VoxelModel(std::size_t palette_size) : palette_size_(static_cast<std::uint32_t>(palette_size)) {}

  /// Fills `row`. `truth` is the row for an encoder, and any row for a decoder.
  template <class Coder>
  [[gnu::always_inline]] void code_row(Coder& coder, const RowsAround& around, const Entry* truth, Entry* row) {
    const std::uint32_t calm = calm_bits(around);
    Entry west = around.north[0];
    for (int x = 0; x < chunk_side; ++x) {
      if ((calm >> x & 1) != 0 && west == around.north[x]) {
        const int length = std::countr_one(calm >> x);
        const int kept = code_calm(coder, west, length, Coder::encodes ? equal_bits(truth, west) >> x : 0);
        for (int i = 0; i < kept; i += voxel_lanes) save_lanes(row + x + i, VoxelLanes{} + west);
        x += kept;
        if (kept == length) {
          --x;
          continue;
        }
        west = code_surprise(coder, around, x, west, west, truth[x]);
      } else {
        west = code_voxel(coder, around, x, west, truth[x]);
      }
      row[x] = west;
    }
  }

  bool used_whole_palette() const { return seen_ == palette_size_; }

 private:
  /// What was last found among certain neighbours, and how often in a row.
  struct Memory {
    Entry entry = 0;
    std::uint8_t check = 0;
    std::uint8_t trust = 0;
  };
  static constexpr int trust_max = 3;
  static constexpr int memory_bits = 12;
  static constexpr int patterns = 512;
  static constexpr int fallbacks = 8;

  /// Where all eight neighbours in finished rows are the same.
  static std::uint32_t calm_bits(const RowsAround& around) {
    return row_bits([&](int x) {
      const VoxelLanes north = load_lanes(around.north + x);
      const auto agrees = [&](const Entry* row) { return load_lanes(row + x) == north; };
      return agrees(around.north - 1) & agrees(around.north + 1) & agrees(around.below - 1) & agrees(around.below) &
             agrees(around.below + 1) & agrees(around.below_north) & agrees(around.below_south);
    });
  }

  struct Neighbours {
    Neighbours(const RowsAround& around, int x, Entry west_voxel)
        : north(three_and_one(around.north + x - 1, around.below_north[x])),
          below(three_and_one(around.below + x - 1, around.below_south[x])),
          west(west_voxel) {}

    static std::uint64_t three_and_one(const Entry* three, Entry one) {
      return (load<std::uint64_t>(reinterpret_cast<const std::uint8_t*>(three)) & 0xffff'ffff'ffff) | std::uint64_t{one}
                                                                                                          << 48;
    }
    /// A bit for each of the nine that holds `entry`.
    std::uint32_t pattern(Entry entry) const {
      using Halves = std::uint64_t __attribute__((vector_size(16)));
      return lane_bits(reinterpret_cast<VoxelLanes>(Halves{north, below}) == entry) | (west == entry ? 256 : 0);
    }
    std::uint32_t hash() const {
      return (north * 0x9e3779b97f4a7c15 + below * 0xc2b2ae3d27d4eb4f + west * 0xd6e8feb86659fd93) >> 32;
    }

    std::uint64_t north, below;
    Entry west;
  };

  /// How many of `length` voxels in calm surroundings are like those surroundings.
  template <class Coder>
  [[gnu::always_inline]] int code_calm(Coder& coder, Entry entry, int length, std::uint32_t true_bits) {
    const int truth = std::countr_one(true_bits);
    const int size = std::bit_width(static_cast<unsigned>(length)) - 1;
    if (ask(coder, calm_[entry % 32][size], calm_coarse_[size], truth >= length)) return length;
    return static_cast<int>(coder.pick(length, truth));
  }

  template <class Coder>
  [[gnu::always_inline]] Entry code_voxel(Coder& coder, const RowsAround& around, int x, Entry west, Entry truth) {
    const Neighbours neighbours(around, x, west);
    const std::uint32_t hash = neighbours.hash();
    Memory& memory = memories_[hash >> (32 - memory_bits)];
    const auto check = static_cast<std::uint8_t>(hash >> (24 - memory_bits));
    if (memory.check != check || memory.trust == 0) {
      memory = {around.north[x] == around.below[x] ? around.north[x] : west, check, 0};
    }
    const Entry guess = memory.entry;
    const std::uint32_t pattern = neighbours.pattern(guess);
    if (ask(coder, guess_[memory.trust][pattern], guess_coarse_[memory.trust][std::popcount(pattern)],
            truth == guess)) {
      memory.trust += memory.trust < trust_max ? 1 : 0;
      return guess;
    }
    const Entry found = code_surprise(coder, around, x, west, guess, truth);
    memory = {memory.trust == trust_max ? guess : found, check, 1};
    return found;
  }

  /// A voxel that is not `wrong`.
  template <class Coder>
  [[gnu::always_inline]] Entry code_surprise(Coder& coder, const RowsAround& around, int x, Entry west, Entry wrong,
                                             Entry truth) {
    const Neighbours neighbours(around, x, west);
    const Entry north = around.north[x];
    const Entry below = around.below[x];
    Entry& among_three = among_three_[(west * 0x9e3779b1 + north * 0x85ebca6b + below * 0xc2b2ae35) >> 22];
    Entry& after_west = after_west_[west % after_west_.size()];
    const std::array<Entry, fallbacks> candidates{
        west, north, below, among_three, around.north[x + 1], around.below_south[x], around.below[x + 1], after_west};
    const VoxelLanes lanes = load_lanes(candidates.data());
    for (std::uint32_t left = lane_bits(lanes != wrong); left != 0;) {
      const int rank = std::countr_zero(left);
      const Entry candidate = candidates[rank];
      const std::uint32_t pattern = neighbours.pattern(candidate);
      const std::uint32_t votes = lane_bits(lanes == candidate);
      left &= ~votes;
      const int context = (left == 0 ? 1 : 0) + (candidate == among_three ? 2 : 0);
      if (ask(coder, fallback_[context][pattern], fallback_coarse_[context][rank], truth == candidate)) {
        return among_three = candidate;
      }
    }
    return among_three = after_west = code_entry(coder, truth);
  }

  /// Any entry: the next unseen one, or a seen one bit by bit.
  template <class Coder>
  [[gnu::always_inline]] Entry code_entry(Coder& coder, Entry truth) {
    if (seen_ < palette_size_ && ask(coder, unseen_, truth == seen_)) return static_cast<Entry>(seen_++);
    std::uint32_t entry = 0;
    for (std::uint32_t bit = std::bit_floor(seen_ - 1); bit != 0; bit >>= 1) {
      const std::uint32_t with_bit = entry | bit;
      if (with_bit < seen_ && ask(coder, entry_bits_[with_bit % entry_bits_.size()], (truth & bit) != 0)) {
        entry = with_bit;
      }
    }
    return static_cast<Entry>(entry);
  }

  std::uint32_t palette_size_;
  std::uint32_t seen_ = 1;  // Entry 0 lies all around the first row.
  std::array<Memory, 1 << memory_bits> memories_{};
  std::array<Entry, 1024> among_three_{};
  std::array<Entry, 256> after_west_{};
  Chance calm_[32][6], calm_coarse_[6];
  Chance guess_[trust_max + 1][patterns], guess_coarse_[trust_max + 1][10];
  Chance fallback_[4][patterns], fallback_coarse_[4][fallbacks];
  Chance unseen_;
  std::array<Chance, 1024> entry_bits_{};
};

}  // namespace worldhold::codec
