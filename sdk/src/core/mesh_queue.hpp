#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "worldhold/client/world_view.hpp"
#include "worldhold/mesh/bordered_chunk.hpp"

namespace worldhold::sdk {

/// Decides which chunks to mesh, mesh again and drop. It costs nothing until next() is first called.
class MeshQueue {
 public:
  struct Job {
    ChunkPos pos;
    Bytes data;  // Empty: drop the chunk's mesh. Lasts until the next call.
  };

  MeshQueue(const client::WorldView& world, bool thin) : world_(world), thin_(thin) {}

  void start(const protocol::Welcome& welcome);
  void materials_changed();
  void changed(ChunkPos pos);

  std::optional<Job> next(VoxelPos viewer, std::int32_t view_m);
  /// As wh_meshed_m.
  std::int32_t meshed_m() const;

 private:
  struct Slot {
    std::uint64_t drawn = 0;  // A hash of the job that the host has; 0 if it has none.
    bool queued = false;
    bool visited = false;
  };

  void look_from(VoxelPos viewer, std::int32_t view_m);
  bool within(ChunkPos pos, std::int64_t metres) const;
  bool buried(ChunkPos pos);
  void enqueue(ChunkPos pos);
  void enqueue_all();
  void sort_queue();
  bool blank(ChunkPos pos) const;
  Bytes overlay_around(ChunkPos pos);

  const client::WorldView& world_;
  bool thin_;
  std::optional<Generator> generator_;
  std::int32_t server_range_m_ = 0;
  std::vector<std::uint8_t> opacities_;

  std::optional<VoxelPos> centre_;
  std::int32_t view_m_ = 0;
  HashMap<ChunkPos, Slot> slots_;
  HashMap<ChunkPos, std::int32_t> cover_;  // By column: all below this height is out of sight from the sky.
  std::vector<ChunkPos> queue_;            // The next is last.
  bool sorted_ = true;
  std::vector<ChunkPos> unknown_;  // Queued, but their contents have not come.
  std::vector<ChunkPos> dropped_;
  std::unique_ptr<BorderedChunk> overlay_;
  Buffer job_;
};

}  // namespace worldhold::sdk
