#pragma once

#include "environment.hpp"
#include "overlays.hpp"
#include "stored_chunks.hpp"
#include "worldhold/model/mail.hpp"
#include "worldhold/model/mailbox.hpp"

namespace worldhold::world {

/// Makes the chunks that the simulation asks for, from the store and the generator. Any thread may call it.
class ChunkLoader {
 public:
  ChunkLoader(const store::Reader& store, const Generator& generator, MaterialTable materials,
              const Environment& environment)
      : store_(store), environment_(environment), overlays_(generator), materials_(std::move(materials)) {}

  /// Answers every request that is waiting.
  void load();

  Mailbox<Material> new_materials;
  Mailbox<ChunkRequest> requests;
  Mailbox<LoadedChunk> answers;

 private:
  [[nodiscard]] Result<void> make(LoadedChunk& chunk);

  const store::Reader& store_;
  const Environment& environment_;
  std::mutex mutex_;  // Guards the rest.
  Overlays overlays_;
  MaterialTable materials_;
  Buffer bytes_;
  HashSet<ChunkPos> reported_;
};

}  // namespace worldhold::world
