#include "shelf.hpp"
#include "overlays.hpp"
#include "worldhold/world/world_reader.hpp"

namespace worldhold::world {

Result<void> read_all(const Shelf& shelf, const Shelf::Visit& visit) {
  const auto listed = shelf.list(whole_world, false);
  if (!listed) return fail(listed.error());
  std::vector<ChunkPos> chunks(listed->size());
  std::transform(listed->begin(), listed->end(), chunks.begin(), [](const ListedChunk& chunk) { return chunk.pos; });
  return shelf.read(chunks, visit);
}

Result<void> copy_chunks(const Shelf& from, ChunkWriter& to) {
  Result<void> copied;
  const auto read = read_all(from, [&](ChunkPos pos, const Result<Bytes>& bytes) {
    copied = bytes ? to.write(pos, {bytes->begin(), bytes->end()}) : chunk_error(pos, bytes.error());
    return copied.has_value();
  });
  return read ? copied : read;
}

}  // namespace worldhold::world
