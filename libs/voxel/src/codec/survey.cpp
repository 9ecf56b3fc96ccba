#include "survey.hpp"

#include <algorithm>
#include <bit>

#include "worldhold/base/bytes.hpp"
#include "worldhold/base/hash_map.hpp"
#include "worldhold/voxel/lanes.hpp"

namespace worldhold::codec {
namespace {

bool same_row(const MaterialId* a, const MaterialId* b) {
  const auto agree = [&](int x) { return load_lanes(a + x) == load_lanes(b + x); };
  return lane_bits(agree(0) & agree(8), agree(16) & agree(24)) == 0xffff;
}

/// Finds the first row of a chunk that equals a given one.
class RowFinder {
 public:
  explicit RowFinder(const DenseChunk& voxels) : voxels_(voxels.data()) { slots_.fill(vacant); }

  int first_like(int row) {
    const MaterialId* wanted = voxels_ + row * chunk_side;
    std::uint64_t hash = 0;
    for (int x = 0; x < chunk_side; x += 4) {
      const auto four = load<std::uint64_t>(reinterpret_cast<const std::uint8_t*>(wanted + x));
      hash = std::rotl(hash, 23) + four * 0x9e3779b97f4a7c15;
    }
    for (auto slot = static_cast<std::size_t>(mix_bits(hash));; ++slot) {
      std::uint16_t& first = slots_[slot % slots_.size()];
      if (first == vacant) first = static_cast<std::uint16_t>(row);
      if (first == row || same_row(wanted, voxels_ + first * chunk_side)) return first;
    }
  }

 private:
  static constexpr std::uint16_t vacant = 0xffff;

  const MaterialId* voxels_;
  std::array<std::uint16_t, 2 * chunk_rows> slots_;
};

}  // namespace

Survey::Survey(const DenseChunk& voxels) {
  HashMap<MaterialId, Entry> entries(64);
  RowFinder finder(voxels);
  rows.reserve(chunk_rows);
  for (int row = 0; row < chunk_rows; ++row) {
    const MaterialId* from = voxels.data() + row * chunk_side;
    const int first = row > 0 && same_row(from, from - chunk_side) ? row - 1 : finder.first_like(row);
    if (first != row) {
      row_at[row] = row_at[first];
      continue;
    }
    row_at[row] = static_cast<std::uint16_t>(rows.size());
    Row& added = rows.emplace_back();
    std::array<VoxelLanes, chunk_side / voxel_lanes> translated{};
    for (std::uint32_t left = UINT32_MAX; left != 0;) {
      const MaterialId material = from[std::countr_zero(left)];
      const auto [found, is_new] = entries.try_emplace(material, static_cast<Entry>(palette.size()));
      if (is_new) palette.push_back(material);
      const Entry entry = found->second;
      left &= ~row_bits([&](int x) {
        const LaneFlags here = load_lanes(from + x) == material;
        translated[x / voxel_lanes] |= reinterpret_cast<VoxelLanes>(here) & entry;
        return here;
      });
    }
    std::memcpy(added.voxels(), translated.data(), sizeof translated);
    added.repeat_ends();
  }
}

}  // namespace worldhold::codec
