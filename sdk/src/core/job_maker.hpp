#pragma once

#include <memory>
#include <optional>

#include "worldhold/client/world_view.hpp"
#include "worldhold/mesh/bordered_chunk.hpp"

namespace worldhold::sdk {

/// Puts together what a mesher needs for a node, and knows those that have nothing to draw.
class JobMaker {
 public:
  explicit JobMaker(client::WorldView& world) : world_(world) {}

  void start(const TerrainSettings& terrain);
  /// True if jobs differ from before.
  bool take_materials();

  /// Empty if there is nothing to draw.
  Buffer job_for(NodePos node);
  /// An untouched chunk that is out of sight from the sky.
  bool buried(ChunkPos pos);

  /// Rises with the time that has gone into jobs: by about one for a tenth of a millisecond.
  int work = 0;

 private:
  bool blank(ChunkPos pos) const;
  bool blank(NodePos node);
  Bytes overlay_around(ChunkPos pos);

  client::WorldView& world_;
  bool smooth_ = false;
  Buffer terrain_;
  std::vector<std::uint8_t> opacities_;
  HashMap<ChunkPos, std::int32_t> cover_;  // By column: all below this height is out of sight from the sky.
  HashMap<NodePos, HeightRange> heights_;  // By column.
  std::unique_ptr<BorderedChunk> overlay_;
};

}  // namespace worldhold::sdk
