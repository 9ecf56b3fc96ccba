#pragma once

#include "catalog.hpp"
#include "overlays.hpp"
#include "stages.hpp"
#include "stored_chunks.hpp"
#include "worldhold/model/mailbox.hpp"

namespace worldhold::world {

/// Brings committed records into the chunk store, and their materials and entries into the catalog. Any thread may call
/// it.
class ChunkProjection {
 public:
  ChunkProjection(store::Store& store, Catalog& catalog, Stages& stages, const Generator& generator,
                  const Environment& environment, std::uint32_t run);

  /// Never waits for the disk.
  void add(const std::shared_ptr<const RecordRun>& records);
  /// Writes all that was added. After an error it is kept for the next call.
  [[nodiscard]] Result<void> write();

  // These see all that was added, even while the store cannot be written.

  /// The bytes are empty for a chunk that was never touched. `visit` returns false to stop.
  [[nodiscard]] Result<void> read(std::span<const ChunkPos> chunks, const std::function<bool(Bytes)>& visit);
  [[nodiscard]] Result<std::vector<ChunkPos>> list(const ChunkBox& box);

  JournalPosition position() const { return position_; }
  std::size_t waiting_bytes() const { return waiting_bytes_; }

 private:
  struct Unwritten {
    ChunkVersion version;
    std::vector<VoxelEdit> edits;
  };

  [[nodiscard]] Result<void> absorb();
  [[nodiscard]] Result<void> absorb(const Record& record);
  [[nodiscard]] Result<void> write_edits();
  [[nodiscard]] Result<void> write_publication(const Publication& publication, JournalPosition position);
  [[nodiscard]] Result<void> write_batch(JournalPosition mark, const std::function<Result<void>(ChunkWriter&)>& fill);
  using Change = std::function<Result<void>(const std::optional<ChunkRecord>& stored, Buffer& out)>;
  [[nodiscard]] Result<void> change(ChunkWriter& writer, ChunkPos pos, const Change& make);

  store::Store& store_;
  Catalog& catalog_;
  Stages& stages_;
  const Environment& environment_;
  const std::uint32_t run_;
  std::atomic<JournalPosition> position_;
  std::atomic<std::size_t> waiting_bytes_ = 0;
  Mailbox<std::shared_ptr<const RecordRun>> added_;

  std::mutex mutex_;  // Guards the rest.
  std::vector<std::shared_ptr<const RecordRun>> runs_;
  JournalPosition absorbed_;
  std::size_t absorbed_bytes_ = 0;
  HashMap<ChunkPos, Unwritten> unwritten_;
  std::map<std::string, std::string> unwritten_entries_;
  bool store_failed_ = false;
  Overlays overlays_;
  Buffer record_;
};

}  // namespace worldhold::world
