#pragma once

#include "chunk_projection.hpp"
#include "databases.hpp"
#include "worldhold/history/projection.hpp"
#include "worldhold/players/projection.hpp"

namespace worldhold::world {

/// All that follows one journal.
struct Projections {
  struct Start {
    std::uint32_t journal = 0;
    JournalPosition trimmed = 0, players = 0;
  };

  Projections(Databases& databases, Shelf& shelf, const Start& start, history::Retention retention, Stages& stages,
              const Generator& generator, const Environment& environment, std::uint32_t run)
      : history(*databases.history, retention, start.journal, start.trimmed, generator.is_smooth()),
        chunks(shelf, databases.catalog, stages, history, generator, environment, run),
        players(*databases.shards, start.players) {}

  void add(const std::shared_ptr<const RecordRun>& records) {
    history.add(records);
    chunks.add(records);
    players.add(records);
  }

  /// Each is tried whatever becomes of the others, so that as much as possible is saved.
  [[nodiscard]] Result<void> write() {
    for (const Result<void>& step : {chunks.write(), players.write(), history.write()}) {
      if (!step) return step;
    }
    return {};
  }

  JournalPosition position() const { return std::min({history.position(), chunks.position(), players.position()}); }
  std::size_t waiting_bytes() const {
    return std::max({history.waiting_bytes(), chunks.waiting_bytes(), players.waiting_bytes()});
  }

  history::Projection history;
  ChunkProjection chunks;
  players::Projection players;
};

}  // namespace worldhold::world
