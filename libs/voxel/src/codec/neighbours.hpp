#pragma once

#include <bit>

#include "survey.hpp"
#include "worldhold/base/bytes.hpp"
#include "worldhold/voxel/lanes.hpp"

// North is -z and west is -x, so both come before the voxel that is being coded.
namespace worldhold::codec {

/// By way of a 32-bit lane: GCC spills a 16-bit value and reads it back wider, which stalls the CPU.
inline VoxelLanes in_every_lane(std::uint32_t value) {
  using Wide = std::uint32_t __attribute__((vector_size(16)));
  const auto first = reinterpret_cast<VoxelLanes>(Wide{value});
  return __builtin_shufflevector(first, first, 0, 0, 0, 0, 0, 0, 0, 0);
}

/// The finished rows around the one being coded.
struct RowsAround {
  /// Where the four nearest voxels in these rows are the same.
  std::uint32_t calm_bits() const {
    return row_bits([&](int x) {
      const auto like_north = [&](const Entry* row) { return load_lanes(row + x) == load_lanes(north + x); };
      return like_north(north + 1) & like_north(below) & like_north(below_south);
    });
  }

  const Entry* north;
  const Entry* below;
  const Entry* below_south;
};

enum class Near { north_west, north, north_east, west, below_west, below, below_east, below_south };

/// Eight finished voxels around the one being coded, in two words.
class Neighbours {
 public:
  Neighbours(const RowsAround& around, int x, std::uint32_t west_entry)
      : level_(three_and_one(around.north + x - 1, west_entry)),
        under_(three_and_one(around.below + x - 1, around.below_south[x])) {}

  Entry operator[](Near place) const {
    const int lane = static_cast<int>(place);
    return static_cast<Entry>((lane < 4 ? level_ : under_) >> lane % 4 * 16);
  }

  /// A bit for each Near that holds `entry`.
  std::uint32_t votes_for(std::uint32_t entry) const {
    using Words = std::uint64_t __attribute__((vector_size(16)));
    return lane_bits(reinterpret_cast<VoxelLanes>(Words{level_, under_}) == in_every_lane(entry));
  }
  /// How many of the voters share a face with the voxel: 0 to 3.
  static int faces_among(std::uint32_t votes) {
    return std::popcount(votes & (bit(Near::north) | bit(Near::west) | bit(Near::below)));
  }

  /// Of all eight, and of the three that share a face. Use the top bits.
  std::uint64_t hash() const { return level_ * 0x9e3779b97f4a7c15 + under_ * 0xc2b2ae3d27d4eb4f; }
  std::uint32_t face_hash() const {
    return (*this)[Near::west] * 0x9e3779b1 + (*this)[Near::north] * 0x85ebca6b + (*this)[Near::below] * 0xc2b2ae35;
  }

 private:
  static constexpr std::uint32_t bit(Near place) { return 1U << static_cast<int>(place); }
  static std::uint64_t three_and_one(const Entry* three, std::uint32_t one) {
    const auto four = load<std::uint64_t>(reinterpret_cast<const std::uint8_t*>(three));
    return (four & 0xffff'ffff'ffff) | std::uint64_t{one} << 48;
  }

  std::uint64_t level_, under_;
};

}  // namespace worldhold::codec
