#pragma once

#include "context.hpp"
#include "worldhold/base/hash_map.hpp"

namespace worldhold::sim {

struct ResidentChunk {
  CollisionChunk collision;
  Tick used = 0;
  /// Whether it is here for a rollback alone, and whether that is done with it.
  enum class Loan : std::uint8_t { none, running, over } loan = Loan::none;
  bool arrived = false;
  bool damaged = false;
  ChunkRequest loading;  // Its ticket is 0 when nothing is on the way.
  ChunkPos pos;
  Tick voxels_used = 0, loaded = 0, changed = 0;
  std::unique_ptr<Chunk> voxels;     // Only while it is being edited.
  VoxelMask touched;                 // Likewise.
  std::optional<bool> carries_data;  // Absent until it has been looked up.
  std::uint32_t edits_gathered = 0;  // For the recorder.
  ChunkVersion version;
  JournalPosition last_record = 0;
};

/// The chunks in memory. Asking for one that is not here sends for it.
class Land final : public CollisionSource {
 public:
  explicit Land(Context& context) : context_(context) {}

  /// A damaged chunk is solid throughout.
  const CollisionChunk* collision(ChunkPos chunk) override;
  /// Null until the chunk has its voxels or is known to be damaged.
  ResidentChunk* editable(ChunkPos chunk);
  void receive(LoadedChunk& loaded);

  /// A chunk that comes in between these two goes as soon as it is stored, unless a body has met it.
  void borrow(ChunkPos chunk);
  void give_back(ChunkPos chunk);
  /// Whether evict() should be called often.
  bool has_given_back() const { return has_given_back_; }

  // In a cluster, chunks whose lock is elsewhere are copies.
  /// Null unless it has arrived.
  ResidentChunk* find(ChunkPos chunk);
  /// Loads it again, unless the database has the version that is here. Bodies go on with the old collision.
  void recheck(ResidentChunk& resident);
  /// Likewise, and nobody edits it meanwhile. Without a version, it loads whatever is stored.
  void make_current(ChunkPos chunk, std::optional<ChunkVersion> stored);
  template <class Visit>
  void for_each_in(const ChunkBox& box, const Visit& visit) {
    for (const auto& [pos, resident] : chunks_) {
      if (box.contains(pos)) visit(*resident);
    }
  }
  /// Answers come in the order of their tickets.
  std::uint32_t last_ticket() const { return last_ticket_; }

  /// The chunks in `box` will be loaded again once the store has reached `record`.
  void begin_replacing(const ChunkBox& box, JournalPosition record);
  bool being_replaced(ChunkPos chunk) const;
  void finish_replacing();

  /// Lets go of what has not been used for a while, unless the store still lacks some of its edits.
  void evict(bool however_recent = false);
  /// No change of the last few seconds came later than this.
  Tick changed_at(ChunkPos chunk) const;
  std::size_t size() const { return chunks_.size(); }

 private:
  struct Replacement {
    ChunkBox box;
    JournalPosition record;
  };

  ResidentChunk& touch(ChunkPos chunk);
  void request(ChunkPos chunk, ResidentChunk& resident, bool with_voxels, std::optional<ChunkVersion> known = {});

  Context& context_;
  HashMap<ChunkPos, std::unique_ptr<ResidentChunk>> chunks_;
  std::vector<Replacement> replacements_;
  std::uint32_t last_ticket_ = 0;
  bool has_given_back_ = false;
  Tick forgotten_change_ = 0;  // The latest to a chunk that was given back, and has gone.
  const CollisionChunk wall_{MaterialTraits{}};
};

}  // namespace worldhold::sim
