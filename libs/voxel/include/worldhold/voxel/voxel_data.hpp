#pragma once

#include <span>
#include <vector>

#include "worldhold/base/bytes.hpp"
#include "worldhold/base/error.hpp"
#include "worldhold/voxel/chunk.hpp"

// The encoding of ChunkRecord::data. No bytes at all mean that no voxel carries anything. Any thread may call it.
namespace worldhold {

/// How to read a datum's bytes. The numbers are stored, so new kinds go at the end.
enum class DatumKind : std::uint8_t {
  game,       // Whatever the game's rules put there.
  minecraft,  // A block entity: the payload of an NBT compound, with its `id` and without its position.
  luanti,     // Node metadata as a version 28 map block holds it: the fields, then the inventory.
};

/// What one voxel carries.
struct VoxelDatum {
  VoxelIndex index = 0;
  DatumKind kind = DatumKind::game;
  Buffer bytes;
  bool operator==(const VoxelDatum&) const = default;
};

/// For one chunk's data together: as it is held in memory, and once it is packed.
inline constexpr std::size_t voxel_data_bytes_max = std::size_t{32} << 20;
inline constexpr std::size_t packed_voxel_data_bytes_max = std::size_t{7} << 20;

/// Takes the data in any order. Of several for one voxel, the last is kept.
[[nodiscard]] Result<Buffer> encode_voxel_data(std::span<const VoxelDatum> data);

/// In order of index. Safe on any bytes.
[[nodiscard]] Result<std::vector<VoxelDatum>> decode_voxel_data(Bytes encoded);

/// A chunk's data once a patch lies on it: each voxel that `patch_voxels` touches loses what it carried.
[[nodiscard]] Result<Buffer> merge_voxel_data(Bytes chunk_data, const DenseChunk& patch_voxels, Bytes patch_data);

/// A chunk's data once these edits are made: an edited voxel loses what it carried.
[[nodiscard]] Result<Buffer> drop_voxel_data(Bytes chunk_data, std::span<const VoxelEdit> edits);

}  // namespace worldhold
