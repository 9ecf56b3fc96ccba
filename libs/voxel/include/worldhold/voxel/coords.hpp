#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

// Right-handed, y up. A voxel is a metre.
namespace worldhold {

inline constexpr int chunk_bits = 5;
inline constexpr int chunk_side = 1 << chunk_bits;
inline constexpr int chunk_volume = chunk_side * chunk_side * chunk_side;
/// Each voxel coordinate lies in [-world_limit, world_limit).
inline constexpr std::int32_t world_limit = 1 << 25;

/// A point of the grid whose step is 2^Bits voxels. Each grid is a type of its own, so that they cannot be mixed up.
template <int Bits>
struct GridPos {
  std::int32_t x = 0, y = 0, z = 0;
  bool operator==(const GridPos&) const = default;
  constexpr GridPos operator+(GridPos other) const { return {x + other.x, y + other.y, z + other.z}; }
  constexpr GridPos operator-(GridPos other) const { return {x - other.x, y - other.y, z - other.z}; }
};

using VoxelPos = GridPos<0>;
using ChunkPos = GridPos<chunk_bits>;
/// To the six neighbours: -x, +x, -y, +y, -z and +z.
inline constexpr VoxelPos side_steps[] = {{-1, 0, 0}, {1, 0, 0}, {0, -1, 0}, {0, 1, 0}, {0, 0, -1}, {0, 0, 1}};

/// An octant of 4 x 4 x 4 chunks: what a client watches for edits.
inline constexpr int sector_bits = 7;
using SectorPos = GridPos<sector_bits>;

/// A shift rounds down, where a division would put voxels -31 to 31 in one chunk. Going finer gives the lowest corner.
template <int To, int From>
constexpr GridPos<To> regrid(GridPos<From> p) {
  if constexpr (To >= From) {
    return {p.x >> (To - From), p.y >> (To - From), p.z >> (To - From)};
  } else {
    return {p.x << (From - To), p.y << (From - To), p.z << (From - To)};
  }
}
constexpr ChunkPos chunk_of(VoxelPos p) { return regrid<chunk_bits>(p); }
constexpr SectorPos sector_of(ChunkPos p) { return regrid<sector_bits>(p); }
template <int Bits>
constexpr VoxelPos origin_of(GridPos<Bits> p) {
  return regrid<0>(p);
}
static_assert(chunk_of({-1, 0, 32}) == ChunkPos{-1, 0, 1});

template <int Bits>
constexpr bool in_world(GridPos<Bits> p) {
  constexpr std::int32_t limit = world_limit >> Bits;
  return std::min({p.x, p.y, p.z}) >= -limit && std::max({p.x, p.y, p.z}) < limit;
}

template <int Bits>
constexpr std::uint64_t hash_bits(GridPos<Bits> p) {
  return static_cast<std::uint64_t>(p.x) * 0x9e3779b97f4a7c15 + static_cast<std::uint64_t>(p.y) * 0xc2b2ae3d27d4eb4f +
         static_cast<std::uint64_t>(p.z);
}

/// "X,Y,Z", as the command line takes it.
template <int Bits>
std::string to_string(GridPos<Bits> p) {
  return std::to_string(p.x) + "," + std::to_string(p.y) + "," + std::to_string(p.z);
}

/// A voxel's place in its chunk: x runs fastest, then z, then y, so that a horizontal layer is contiguous.
using VoxelIndex = std::uint16_t;
constexpr VoxelIndex index_in_chunk(VoxelPos p) {
  constexpr int mask = chunk_side - 1;
  return static_cast<VoxelIndex>((p.x & mask) | (p.z & mask) << chunk_bits | (p.y & mask) << 2 * chunk_bits);
}
constexpr VoxelPos voxel_at(ChunkPos chunk, VoxelIndex index) {
  constexpr int mask = chunk_side - 1;
  return origin_of(chunk) + VoxelPos{index & mask, index >> 2 * chunk_bits, index >> chunk_bits & mask};
}

/// Both corners are inside.
template <int Bits>
struct GridBox {
  GridPos<Bits> min, max;
  bool operator==(const GridBox&) const = default;
  constexpr bool contains(GridPos<Bits> p) const { return overlaps({p, p}); }
  constexpr bool overlaps(const GridBox& other) const {
    return min.x <= other.max.x && other.min.x <= max.x && min.y <= other.max.y && other.min.y <= max.y &&
           min.z <= other.max.z && other.min.z <= max.z;
  }
  /// The least box that also holds `p`.
  constexpr GridBox with(GridPos<Bits> p) const {
    return {{std::min(min.x, p.x), std::min(min.y, p.y), std::min(min.z, p.z)},
            {std::max(max.x, p.x), std::max(max.y, p.y), std::max(max.z, p.z)}};
  }
  template <class Visit>
  constexpr void for_each(Visit&& visit) const {
    for (std::int32_t y = min.y; y <= max.y; ++y) {
      for (std::int32_t z = min.z; z <= max.z; ++z) {
        for (std::int32_t x = min.x; x <= max.x; ++x) visit(GridPos<Bits>{x, y, z});
      }
    }
  }
};

using VoxelBox = GridBox<0>;
using ChunkBox = GridBox<chunk_bits>;
using SectorBox = GridBox<sector_bits>;

/// Empty where the two do not meet.
constexpr VoxelBox overlap_of(const VoxelBox& a, const VoxelBox& b) {
  return {{std::max(a.min.x, b.min.x), std::max(a.min.y, b.min.y), std::max(a.min.z, b.min.z)},
          {std::min(a.max.x, b.max.x), std::min(a.max.y, b.max.y), std::min(a.max.z, b.max.z)}};
}

template <int Bits>
std::string to_string(const GridBox<Bits>& box) {
  return to_string(box.min) + ":" + to_string(box.max);
}

constexpr ChunkBox chunks_of(const VoxelBox& box) { return {chunk_of(box.min), chunk_of(box.max)}; }
constexpr ChunkBox chunks_of(SectorPos sector) {
  return {regrid<chunk_bits>(sector), regrid<chunk_bits>(sector + SectorPos{1, 1, 1}) - ChunkPos{1, 1, 1}};
}
template <int Bits>
constexpr VoxelBox voxels_of(GridPos<Bits> p) {
  return {origin_of(p), origin_of(p + GridPos<Bits>{1, 1, 1}) - VoxelPos{1, 1, 1}};
}

/// The cells of a coarser grid, within the world, that hold the cube of `radius` voxels around `centre`.
template <int Bits>
constexpr GridBox<Bits> box_around(VoxelPos centre, std::int32_t radius) {
  const auto corner = [centre](std::int32_t offset) {
    const auto along = [offset](std::int32_t from) { return std::clamp(from + offset, -world_limit, world_limit - 1); };
    return regrid<Bits>(VoxelPos{along(centre.x), along(centre.y), along(centre.z)});
  };
  return {corner(-radius), corner(radius)};
}

/// To the box's nearest point. Gaps count as 2^30 at most, so that the sum cannot overflow.
template <int Bits>
constexpr std::int64_t distance_squared(const GridBox<Bits>& box, GridPos<Bits> p) {
  const auto along = [](std::int64_t low, std::int64_t high, std::int64_t at) {
    const std::int64_t gap = std::clamp<std::int64_t>(std::max(low - at, at - high), 0, 1 << 30);
    return gap * gap;
  };
  return along(box.min.x, box.max.x, p.x) + along(box.min.y, box.max.y, p.y) + along(box.min.z, box.max.z, p.z);
}
template <int Bits>
constexpr std::int64_t distance_squared(GridPos<Bits> a, GridPos<Bits> b) {
  return distance_squared(GridBox<Bits>{a, a}, b);
}

}  // namespace worldhold
