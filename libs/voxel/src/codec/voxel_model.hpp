#pragma once

#include "neighbours.hpp"
#include "range_coder.hpp"

namespace worldhold::codec {

/// Codes the voxels of a row as answers to "is it this one?", asked of the likeliest materials first.
class VoxelModel {
 public:
  explicit VoxelModel(std::size_t palette_size) : palette_size_(static_cast<std::uint32_t>(palette_size)) {
    for (int i = 0; i < 4; ++i) {
      for (int faces = 0; faces < 4; ++faces) {
        guess_coarse_[i][faces] = Chance::leaning(i + faces);
        fallback_coarse_[i][faces] = Chance::leaning((i + 1) / 2 + faces);
      }
    }
  }

  /// Fills `row`, and may write up to 31 entries past it. `truth` is the row for an encoder, and any row for a decoder.
  template <class Coder>
  [[gnu::always_inline]] void code_row(Coder& coder, RowsAround around, const Entry* truth, Entry* row) {
    const std::uint32_t calm = around.calm_bits();
    std::uint32_t west = around.north[0];
    for (int x = 0; x < chunk_side;) {
      if ((calm >> x & 1) != 0 && west == around.north[x]) {
        const int length = std::countr_one(calm >> x);
        const int kept = code_calm(coder, west, length, Coder::encodes ? equal_bits(truth, west) >> x : 0);
        for (int i = 0; i < chunk_side; i += voxel_lanes) save_lanes(row + x + i, in_every_lane(west));
        x += kept;
        if (kept == length) continue;
        west = code_surprise(coder, Neighbours(around, x, west), west, truth[x]);
      } else {
        west = code_voxel(coder, Neighbours(around, x, west), truth[x]);
      }
      row[x++] = west;
    }
  }

  bool used_whole_palette() const { return seen_ == palette_size_; }

 private:
  /// What was found among certain neighbours, and how well that has held since.
  struct Memory {
    Entry entry = 0;
    std::uint8_t check = 0;
    std::uint8_t trust = 0;
  };
  static constexpr int trust_max = 3;
  static constexpr int memory_bits = 11;

  /// How many of `length` voxels in calm surroundings are like those surroundings.
  template <class Coder>
  [[gnu::always_inline]] int code_calm(Coder& coder, Entry entry, int length, std::uint32_t true_bits) {
    const int truth = std::countr_one(true_bits);
    const int size = static_cast<int>(std::bit_width(static_cast<unsigned>(length))) - 1;
    if (ask(coder, calm_[entry % 32][size], calm_coarse_[size], truth >= length)) return length;
    return static_cast<int>(coder.pick(length, truth));
  }

  template <class Coder>
  [[gnu::always_inline]] std::uint32_t code_voxel(Coder& coder, const Neighbours& near, Entry truth) {
    const std::uint64_t hash = near.hash();
    Memory& memory = memories_[hash >> (64 - memory_bits)];
    const auto check = static_cast<std::uint8_t>(hash >> (56 - memory_bits));
    // Masks, since a branch on whether the place is known would be mispredicted about as often as not.
    const std::uint32_t trust = memory.trust & -std::uint32_t{memory.check == check};
    const std::uint32_t plain = near[Near::north] == near[Near::below] ? near[Near::north] : near[Near::west];
    const std::uint32_t guess = plain ^ ((plain ^ memory.entry) & -std::uint32_t{trust != 0});
    const std::uint32_t votes = near.votes_for(guess);
    if (ask(coder, guess_[trust][votes], guess_coarse_[trust][Neighbours::faces_among(votes)], truth == guess)) {
      memory = {static_cast<Entry>(guess), check, static_cast<std::uint8_t>(trust + (trust < trust_max ? 1 : 0))};
      return guess;
    }
    const std::uint32_t found = code_surprise(coder, near, guess, truth);
    memory = {static_cast<Entry>(trust >= 2 ? guess : found), check, 1};
    return found;
  }

  /// A voxel that is not `wrong`.
  template <class Coder>
  [[gnu::always_inline]] std::uint32_t code_surprise(Coder& coder, const Neighbours& near, std::uint32_t wrong,
                                                     Entry truth) {
    Entry& among_faces = among_faces_[near.face_hash() >> 22];
    Entry& on_top = on_top_[near[Near::below] % on_top_.size()];
    const VoxelLanes candidates{near[Near::west],       near[Near::north],       near[Near::below],      among_faces,
                                near[Near::north_east], near[Near::below_south], near[Near::below_east], on_top};
    for (std::uint32_t left = lane_bits(candidates != in_every_lane(wrong)); left != 0;) {
      const std::uint32_t candidate = candidates[std::countr_zero(left)];
      left &= ~lane_bits(candidates == in_every_lane(candidate));
      const int standing = (left == 0 ? 1 : 0) + (candidate == among_faces ? 2 : 0);
      const int faces = Neighbours::faces_among(near.votes_for(candidate));
      if (ask(coder, fallback_[candidate % 64][standing][faces], fallback_coarse_[standing][faces],
              truth == candidate)) {
        return among_faces = candidate;
      }
    }
    return among_faces = on_top = code_entry(coder, truth);
  }

  /// Any entry: the next unseen one, or a seen one bit by bit.
  template <class Coder>
  [[gnu::always_inline]] std::uint32_t code_entry(Coder& coder, Entry truth) {
    if (seen_ < palette_size_ && ask(coder, unseen_, truth == seen_)) return seen_++;
    std::uint32_t entry = 0;
    for (std::uint32_t bit = std::bit_floor(seen_ - 1); bit != 0; bit >>= 1) {
      const std::uint32_t with_bit = entry | bit;
      if (with_bit < seen_ && ask(coder, entry_bits_[with_bit % entry_bits_.size()], (truth & bit) != 0)) {
        entry = with_bit;
      }
    }
    return entry;
  }

  std::uint32_t palette_size_;
  std::uint32_t seen_ = 1;  // Entry 0 lies all around the first row.
  std::array<Memory, 1 << memory_bits> memories_{};
  std::array<Entry, 1024> among_faces_{};  // The last surprise among the same three.
  std::array<Entry, 256> on_top_{};        // The last entry that had to be spelled out above each.
  Chance calm_[32][6], calm_coarse_[6];
  Chance guess_[trust_max + 1][256], guess_coarse_[trust_max + 1][4];
  Chance fallback_[64][4][4], fallback_coarse_[4][4];
  Chance unseen_;
  std::array<Chance, 1024> entry_bits_{};
};

}  // namespace worldhold::codec
