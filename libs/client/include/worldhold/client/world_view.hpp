#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "worldhold/client/horizon.hpp"
#include "worldhold/client/openings.hpp"
#include "worldhold/client/overlays.hpp"
#include "worldhold/motion/collision.hpp"

namespace worldhold::client {

/// The voxels as the player sees them: generated land, the server's overlays, and the player's own unanswered edits.
class WorldView final : public CollisionSource {
 public:
  explicit WorldView(bool thin) : thin_(thin), overlays_(thin) {}

  /// Refuses terrain that this client cannot generate, unless it is thin.
  [[nodiscard]] Result<void> start(const TerrainSettings& terrain);
  void apply(const protocol::Materials& materials);
  const MaterialTable& materials() const { return materials_; }

  Overlays& overlays() { return overlays_; }
  const Overlays& overlays() const { return overlays_; }

  Horizon& horizon() { return horizon_; }
  /// Absent for a thin client.
  const std::optional<Generator>& generator() const { return overlays_.land; }

  /// Call it once a tick: the chunks to ask for next.
  std::vector<protocol::WantChunk> next_wants(const Focus& focus, std::int32_t range_m);
  /// It has edits that nobody could see from here, so it is left unknown.
  bool is_sealed(ChunkPos pos) const { return exploring_ && openings_.is_sealed(pos) && !overlays_.known(pos); }

  /// Shows the edit at once, until settle() is called with its request.
  void predict(const protocol::Edit& edit);
  /// The edit, if it was predicted.
  std::optional<protocol::Edit> settle(std::uint32_t request);
  const std::vector<protocol::Edit>& predicted() const { return predicted_; }

  /// As it is stored, with any density. Nothing for a chunk that is not known yet.
  std::optional<MaterialId> voxel(VoxelPos pos);
  const CollisionChunk* collision(ChunkPos pos) override;
  /// False for a chunk that is not known yet.
  bool compose(ChunkPos pos, DenseChunk& out) const;
  /// What lies on the generated land, for a worker that generates for itself. False, with `out` unchanged, if nothing
  /// does.
  bool touched(ChunkPos pos, DenseChunk& out) const;

  /// The chunks to draw anew since the last call. A change at a chunk's side shows in its neighbours' meshes too.
  std::vector<ChunkPos> take_changed();

 private:
  struct Composed {
    Chunk voxels;
    CollisionChunk collision;
  };

  const Composed* composed(ChunkPos pos);
  void mark_changed(ChunkPos pos);
  void take_overlay_changes();

  bool thin_;

  MaterialTable materials_;
  Overlays overlays_;
  Horizon horizon_;
  Openings openings_;
  bool exploring_ = false;
  std::vector<protocol::Edit> predicted_;
  HashMap<ChunkPos, std::unique_ptr<Composed>> composed_;  // The few around the player.
  HashSet<ChunkPos> changed_;
};

}  // namespace worldhold::client
