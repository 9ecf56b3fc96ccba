#include <utility>
#include <vector>

#include "worldhold/base/bits.hpp"
#include "worldhold/client/openings.hpp"
#include "worldhold/voxel/levels.hpp"

namespace worldhold::client {
namespace {

constexpr int work_max = 32, inside = 6, row_count = chunk_side * chunk_side;
using Rows = std::array<std::uint32_t, row_count>;

std::uint8_t sides_of(int row, std::uint32_t bits) {
  const int y = row / chunk_side, z = row % chunk_side, last = chunk_side - 1;
  return static_cast<std::uint8_t>((bits & 1) | (bits >> last) << 1 | (y == 0 ? 4 : 0) | (y == last ? 8 : 0) |
                                   (z == 0 ? 16 : 0) | (z == last ? 32 : 0));
}

/// Takes one connected space out of `open`, and returns the sides that it touches.
std::uint8_t flood(Rows& open, int first_row, std::vector<std::pair<int, std::uint32_t>>& pending) {
  std::uint8_t sides = 0;
  for (pending.assign(1, {first_row, open[first_row] & -open[first_row]}); !pending.empty();) {
    const int row = pending.back().first;
    std::uint32_t bits = pending.back().second & open[row];
    pending.pop_back();
    if (bits == 0) continue;
    for (std::uint32_t wider = 0; (wider = (bits | bits << 1 | bits >> 1) & open[row]) != bits;) bits = wider;
    open[row] ^= bits;
    const std::uint8_t here = sides_of(row, bits);
    sides |= here;
    for (const auto& [side, step] : {std::pair(4, -chunk_side), {8, chunk_side}, {16, -1}, {32, 1}}) {
      if ((here & side) == 0 && (bits & open[row + step]) != 0) pending.emplace_back(row + step, bits);
    }
  }
  return sides;
}

}  // namespace

Openings::Ways Openings::ways_through(const DenseChunk& voxels, const MaterialTable& table) {
  Rows open{};
  MaterialId last = materials::air;
  bool is_open = true;
  for (int index = 0; index < chunk_volume; ++index) {
    if (voxels[index] != last) is_open = table.traits(last = voxels[index]).opacity < 255;
    open[index / chunk_side] |= std::uint32_t{is_open} << index % chunk_side;
  }
  Ways ways{};
  std::vector<std::pair<int, std::uint32_t>> pending;
  for (int row = 0; row < row_count; ++row) {
    while (open[row] != 0) {
      const std::uint8_t sides = flood(open, row, pending);
      for_each_bit(static_cast<std::uint32_t>(sides | 1 << inside), [&](int side) { ways[side] |= sides; });
    }
  }
  return ways;
}

void Openings::changed(ChunkPos pos) {
  ways_.erase(pos);
  outdated_ = outdated_ || entered_.contains(pos);
}

void Openings::explore(const Land& land, VoxelPos centre, std::int32_t range_m) {
  const bool has_moved =
      chunk_of(std::exchange(centre_, centre)) != chunk_of(centre) || std::exchange(range_m_, range_m) != range_m;
  if (!outdated_ && !has_moved) return;
  // A little further than chunks are fetched, since it is done again only in the next chunk.
  const std::int64_t reach = range_m + 4 * chunk_side;
  const auto is_in_range = [&](ChunkPos pos) {
    return in_world(pos) && distance_squared(voxels_of(pos), centre) <= reach * reach;
  };
  if (ways_.size() > 4 * entered_.size() + 4096) ways_.clear();

  HashMap<ChunkPos, std::uint8_t> entered;
  std::vector<std::pair<ChunkPos, int>> pending{{chunk_of(centre), inside}};
  box_around<chunk_bits>(centre, static_cast<std::int32_t>(reach)).for_each([&](ChunkPos pos) {
    if (is_in_range(pos) && !is_in_range(pos + ChunkPos{0, 1, 0}) && land.is_above_ground(pos))
      pending.emplace_back(pos, 3);
  });
  bool waits = false;
  int work = 0;
  for (std::size_t next = 0; next < pending.size(); ++next) {
    const auto [pos, side] = pending[next];
    if (std::uint8_t& sides = entered[pos]; std::exchange(sides, sides | 1 << side) >> side & 1) continue;
    const Ways* ways = find_in(ways_, pos);
    if (const auto found = ways == nullptr && work < work_max ? land.ways(pos, work) : std::nullopt)
      ways = &(ways_[pos] = *found);
    waits = waits || ways == nullptr;
    for (int way = 0; ways != nullptr && way < inside; ++way) {
      const ChunkPos beside = NodePos{0, pos}.beside(side_steps[way]).at;
      if (((*ways)[side] >> way & 1) != 0 && is_in_range(beside)) pending.emplace_back(beside, way ^ 1);
    }
  }
  entered_ = std::move(entered);
  outdated_ = waits;
  settled_ = !waits;
}

}  // namespace worldhold::client
