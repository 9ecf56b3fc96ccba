#include "worldhold/voxel/census.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

namespace worldhold {
namespace {

/// Bit x says whether voxel x of the row is `material`.
std::uint32_t places_in_row(const MaterialId* row, MaterialId material) {
  std::uint32_t places = 0;
#if defined(__SSE2__)
  const auto equal = [&](int x) {
    return _mm_cmpeq_epi16(_mm_loadu_si128(reinterpret_cast<const __m128i*>(row + x)),
                           _mm_set1_epi16(static_cast<short>(material)));
  };
  for (int x = 0; x < chunk_side; x += 16) {
    places |= static_cast<std::uint32_t>(_mm_movemask_epi8(_mm_packs_epi16(equal(x), equal(x + 8)))) << x;
  }
#else
  for (int x = 0; x < chunk_side; ++x) places |= static_cast<std::uint32_t>(row[x] == material) << x;
#endif
  return places;
}

bool is_counted(MaterialId material) { return material != materials::air && material != as_generated; }

}  // namespace

void Census::count(MaterialId material, std::uint64_t voxels) {
  if (material >= counts_.size()) counts_.resize(material + 1);
  counts_[material] += voxels;
}

void Census::widen(const VoxelBox& box) { box_ = box_.value_or(box).with(box.min).with(box.max); }

void Census::add(ChunkPos chunk, const DenseChunk& voxels) {
  std::uint32_t xs = 0, ys = 0, zs = 0;
  for (int row = 0; row < chunk_side * chunk_side; ++row) {
    const MaterialId* first = &voxels[row * chunk_side];
    // A row holds few materials, so each is counted in one step.
    for (std::uint32_t left = ~0U; left != 0;) {
      const MaterialId material = first[std::countr_zero(left)];
      const std::uint32_t places = places_in_row(first, material);
      left &= ~places;
      if (!is_counted(material)) continue;
      count(material, std::popcount(places));
      xs |= places;
      zs |= 1U << row % chunk_side;
      ys |= 1U << row / chunk_side;
    }
  }
  if (xs == 0) return;
  const VoxelBox whole = voxels_of(chunk);
  widen({whole.min + VoxelPos{std::countr_zero(xs), std::countr_zero(ys), std::countr_zero(zs)},
         whole.max - VoxelPos{std::countl_zero(xs), std::countl_zero(ys), std::countl_zero(zs)}});
}

void Census::add(ChunkPos chunk, MaterialId everywhere) {
  if (!is_counted(everywhere)) return;
  count(everywhere, chunk_volume);
  widen(voxels_of(chunk));
}

void Census::add(const Census& other) {
  for (std::size_t id = 0; id < other.counts_.size(); ++id) count(static_cast<MaterialId>(id), other.counts_[id]);
  if (other.box_) widen(*other.box_);
}

std::uint64_t Census::voxels() const { return std::accumulate(counts_.begin(), counts_.end(), std::uint64_t{0}); }

std::vector<KindCount> Census::kinds(std::span<const Material> materials) const {
  std::map<std::string_view, std::uint64_t> by_name;
  for (std::size_t id = 0; id < counts_.size(); ++id) {
    const std::string_view name = materials[id].name;
    if (counts_[id] != 0) by_name[name.substr(0, name.find('['))] += counts_[id];
  }
  std::vector<KindCount> kinds;
  kinds.reserve(by_name.size());
  for (const auto& [name, voxels] : by_name) kinds.push_back({std::string(name), voxels});
  std::stable_sort(kinds.begin(), kinds.end(), [](const auto& a, const auto& b) { return a.voxels > b.voxels; });
  return kinds;
}

}  // namespace worldhold
