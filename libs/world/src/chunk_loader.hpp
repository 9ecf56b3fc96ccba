#pragma once

#include "environment.hpp"
#include "overlays.hpp"
#include "shelf.hpp"
#include "worldhold/base/hash_map.hpp"
#include "worldhold/model/mail.hpp"
#include "worldhold/model/mailbox.hpp"

namespace worldhold::world {

/// Makes the chunks that the simulation asks for, from the store and the generator. Any thread may call it.
class ChunkLoader {
 public:
  ChunkLoader(const Shelf& shelf, const Generator& generator, MaterialTable materials, const Environment& environment)
      : shelf_(shelf), environment_(environment), overlays_(generator), materials_(std::move(materials)) {}

  /// Answers every request that is waiting, in order. While a database is away, they go on waiting.
  void load();

  Mailbox<Material> new_materials;
  Mailbox<ChunkRequest> requests;
  Mailbox<LoadedChunk> answers;

 private:
  [[nodiscard]] Result<void> make(LoadedChunk& chunk, const std::optional<ChunkRecord>& stored);

  const Shelf& shelf_;
  const Environment& environment_;
  std::mutex mutex_;  // Guards the rest.
  Overlays overlays_;
  MaterialTable materials_;
  std::vector<ChunkRequest> wanted_;
  HashSet<ChunkPos> reported_;
};

}  // namespace worldhold::world
