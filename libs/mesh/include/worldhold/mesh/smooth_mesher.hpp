#pragma once

#include <array>
#include <vector>

#include "worldhold/mesh/bordered_chunk.hpp"

namespace worldhold {

/// As wh_smooth_vertex.
struct SmoothVertex {
  static constexpr int units_a_cell = 1024, origin_cells = 4;

  std::array<std::uint16_t, 3> position;
  std::array<std::int8_t, 2> normal;      // Folded onto an octahedron.
  std::array<std::uint8_t, 4> materials;  // Of its quad's four corners.
};

/// Surface nets: a vertex in each cube of eight voxels that the surface passes, and a quad across each edge between the
/// ground and the open. Neighbouring chunks make the same vertices, so they meet exactly. Keep one for each thread.
class SmoothMesher {
 public:
  /// Replaces `out` with four vertices a quad. A `distant` node reaches half a cell past its sides and has a skirt,
  /// since its neighbour may be of another level.
  void mesh(const BorderedChunk& chunk, bool distant, std::vector<SmoothVertex>& out);

 private:
  struct Corner {
    std::array<float, 3> position, normal;
    std::uint8_t material;
    std::uint8_t borders;  // A bit for each of side_steps.
  };

  std::uint16_t corner_in(const BorderedChunk& chunk, VoxelPos cube, bool distant);
  static Corner find_corner(const BorderedChunk& chunk, VoxelPos cube);
  static void add_quad(const std::array<Corner, 4>& corners, std::vector<SmoothVertex>& out);
  static void add_skirts(const std::array<Corner, 4>& corners, std::vector<SmoothVertex>& out);

  std::vector<Corner> corners_;
  std::vector<std::uint16_t> places_;  // By bordered_index: 1 more than the place in corners_.
};

/// Leaves what the block mesher is to draw. Deep ground becomes as_generated, whose faces are to be left out. Water
/// reaches into the shore, which hides its edge.
void take_out_ground(BorderedChunk& chunk);

}  // namespace worldhold
