#pragma once

#include <vector>

#include "worldhold/protocol/messages.hpp"

// The edge never waits for a disk. It asks for what the chunk store holds, and is answered later, in the order asked.
namespace worldhold::edge {

struct ArchiveQuery {
  enum class Kind : std::uint8_t {
    listing,  // The stored chunks of the sector that holds `pos`.
    overlay,  // The chunk's record.
    whole,    // Likewise, but with the generated land filled in, and even if nothing is stored.
    node,     // The edits in a node of the octree, for one client.
  };
  Kind kind = Kind::listing;
  ChunkPos pos;
  protocol::WantNode want;
  SessionId asker{};
  bool operator==(const ArchiveQuery&) const = default;
};

constexpr std::uint64_t hash_bits(const ArchiveQuery& query) { return hash_bits(query.pos) * 3 + value_of(query.kind); }

struct ArchiveAnswer {
  ArchiveQuery query;
  bool failed = false;
  std::vector<protocol::ListedChunk> listing;
  Buffer record;  // Empty when nothing is stored.
  NodeEdits node;
};

}  // namespace worldhold::edge
