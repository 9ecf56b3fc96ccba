#pragma once

#include <cstdint>

#include "worldhold/base/bytes.hpp"
#include "worldhold/base/error.hpp"
#include "worldhold/voxel/coords.hpp"

namespace worldhold {

/// Names one state of a chunk. A crash takes back edits that clients have seen, and the same count is then reached
/// with other contents, so the version also holds the random id of the server run that made it.
struct ChunkVersion {
  std::uint32_t run = 0;
  std::uint64_t count = 0;  // Rises by one with each change. 0, with run 0, is a chunk that nobody has touched.
  bool operator==(const ChunkVersion&) const = default;
};

/// What the store keeps for a chunk and what a client is sent. The spans point into the encoded record.
struct ChunkRecord {
  ChunkVersion version;
  std::uint32_t generation = 0;  // Of its owner: a write applies only if (generation, count) is greater.
  Bytes voxels;                  // The overlay, from encode_voxels.
  Bytes data;                    // What single voxels carry, such as a chest's contents. Mostly empty.
};

void encode_record(const ChunkRecord& record, Buffer& out);
[[nodiscard]] Result<ChunkRecord> parse_record(Bytes encoded);

/// Part of an import or a fill: an overlay to lay over what the chunk holds. Its ids index the job's own list of names.
struct ChunkPatch {
  ChunkPos pos;
  Buffer voxels;  // From encode_voxels; as_generated leaves a voxel as it is.
  Buffer data;
};

}  // namespace worldhold
