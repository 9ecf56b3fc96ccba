#include <algorithm>
#include <cmath>
#include <memory>
#include <tuple>

#include "worldhold/base/bits.hpp"
#include "worldhold/mesh/smooth_mesher.hpp"

namespace worldhold {
namespace {

constexpr float surface_density = density_inside - 0.5F, skirt_cells = 2.5F;

std::array<std::int8_t, 2> folded(const std::array<float, 3>& normal) {
  const float scale = 127 / std::max(std::abs(normal[0]) + std::abs(normal[1]) + std::abs(normal[2]), 1e-6F);
  const float x = normal[0] * scale, z = normal[2] * scale;
  if (normal[1] >= 0) return {static_cast<std::int8_t>(x), static_cast<std::int8_t>(z)};
  return {static_cast<std::int8_t>(std::copysign(127 - std::abs(z), x)),
          static_cast<std::int8_t>(std::copysign(127 - std::abs(x), z))};
}

}  // namespace

SmoothMesher::Corner SmoothMesher::find_corner(const BorderedChunk& chunk, VoxelPos cube) {
  Corner corner{};
  std::array<float, 8> depths{};
  float shallowest = density_max;
  for (int at = 0; at < 8; ++at) {
    const MaterialId voxel = chunk.voxels[bordered_index(cube + VoxelPos{at & 1, at >> 1 & 1, at >> 2})];
    depths[at] = static_cast<float>(density_of(voxel)) - surface_density;
    if (is_ground(voxel) && depths[at] < shallowest)
      std::tie(shallowest, corner.material) = std::pair(depths[at], base_material(voxel));
  }
  float crossings = 0;
  for (int axis = 0; axis < 3; ++axis) {
    for (int at = 0; at < 8; ++at) {
      if ((at >> axis & 1) != 0) continue;
      const float from = depths[at], to = depths[at | 1 << axis];
      corner.normal[axis] += from - to;
      if ((from > 0) == (to > 0)) continue;
      ++crossings;
      for (int along = 0; along < 3; ++along)
        corner.position[along] += along == axis ? from / (from - to) : static_cast<float>(at >> along & 1);
    }
  }
  const float length = std::max(std::sqrt(corner.normal[0] * corner.normal[0] + corner.normal[1] * corner.normal[1] +
                                          corner.normal[2] * corner.normal[2]),
                                1e-6F);
  const std::array cells{cube.x, cube.y, cube.z};
  for (int axis = 0; axis < 3; ++axis) {
    // Rounded before the cube is added, so that a neighbouring chunk gets the same.
    const float within =
        std::floor(corner.position[axis] / crossings * SmoothVertex::units_a_cell) / SmoothVertex::units_a_cell;
    corner.position[axis] = within + static_cast<float>(cells[axis]) + 0.5F;
    corner.normal[axis] /= length;
    corner.borders |= (cells[axis] == -1 ? 1 : cells[axis] == chunk_side - 1 ? 2 : 0) << 2 * axis;
  }
  return corner;
}

std::uint16_t SmoothMesher::corner_in(const BorderedChunk& chunk, VoxelPos cube, bool distant) {
  std::uint16_t& place = places_[bordered_index(cube)];
  if (place != 0) return place - 1;
  Corner& corner = corners_.emplace_back(find_corner(chunk, cube));
  for (const int axis : {0, 2}) {
    const int border = distant ? corner.borders >> 2 * axis & 3 : 0;
    if (border != 0) corner.position[axis] = border == 1 ? -0.5F : chunk_side + 0.5F;
  }
  place = static_cast<std::uint16_t>(corners_.size());
  return place - 1;
}

void SmoothMesher::add_quad(const std::array<Corner, 4>& corners, std::vector<SmoothVertex>& out) {
  const auto units = [](float cells) {
    return static_cast<std::uint16_t>((cells + SmoothVertex::origin_cells) * SmoothVertex::units_a_cell);
  };
  for (const Corner& corner : corners) {
    out.push_back({{units(corner.position[0]), units(corner.position[1]), units(corner.position[2])},
                   folded(corner.normal),
                   {corners[0].material, corners[1].material, corners[2].material, corners[3].material}});
  }
}

void SmoothMesher::add_skirts(const std::array<Corner, 4>& corners, std::vector<SmoothVertex>& out) {
  const auto sunk = [](Corner corner) {
    // Within the border's own plane, so that it faces straight out.
    for (int axis = 0; axis < 3; ++axis)
      corner.position[axis] -=
          (corner.borders >> 2 * axis & 3) != 0 && axis != 1 ? 0 : skirt_cells * corner.normal[axis];
    return corner;
  };
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const Corner &from = corners[i], &to = corners[(i + 1) % corners.size()];
    if ((from.borders & to.borders) != 0) add_quad({to, from, sunk(from), sunk(to)}, out);
  }
}

void SmoothMesher::mesh(const BorderedChunk& chunk, bool distant, std::vector<SmoothVertex>& out) {
  out.clear();
  corners_.clear();
  places_.assign(chunk.voxels.size(), 0);
  // By bordered row, with x + 1 as the bit.
  std::array<std::uint64_t, bordered_side * bordered_side> ground{};
  for (std::size_t row = 0; row < ground.size(); ++row) {
    for (int x = 0; x < bordered_side; ++x)
      ground[row] |= std::uint64_t{is_ground(chunk.voxels[row * bordered_side + x])} << x;
  }
  constexpr VoxelPos axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  VoxelBox{{}, {0, chunk_side - 1, chunk_side - 1}}.for_each([&](VoxelPos start) {
    const int row = bordered_index(start) / bordered_side;
    const std::uint64_t own = ground[row], next[] = {own >> 1, ground[row + bordered_side], ground[row + 1]};
    for (int axis = 0; axis < 3; ++axis) {
      for_each_bit(static_cast<std::uint32_t>((own ^ next[axis]) >> 1), [&](int x) {
        const VoxelPos at{x, start.y, start.z}, u = axes[(axis + 1) % 3], v = axes[(axis + 2) % 3];
        std::array places{corner_in(chunk, at - u - v, distant), corner_in(chunk, at - v, distant),
                          corner_in(chunk, at, distant), corner_in(chunk, at - u, distant)};
        if ((own >> (x + 1) & 1) == 0) std::swap(places[1], places[3]);
        const std::array corners{corners_[places[0]], corners_[places[1]], corners_[places[2]], corners_[places[3]]};
        add_quad(corners, out);
        if (distant) add_skirts(corners, out);
      });
    }
  });
}

void take_out_ground(BorderedChunk& chunk) {
  const auto before = std::make_unique<BorderedVoxels>(chunk.voxels);
  constexpr VoxelBox all{{-1, -1, -1}, {chunk_side, chunk_side, chunk_side}};
  all.for_each([&](VoxelPos pos) {
    MaterialId& voxel = chunk.voxels[bordered_index(pos)];
    if (!is_ground(voxel)) return void(voxel = base_material(voxel));
    const auto is_wet = [&](VoxelPos step) {
      return step.y >= 0 && all.contains(pos + step) &&
             base_material((*before)[bordered_index(pos + step)]) == materials::water;
    };
    voxel = density_of(voxel) == density_max                                    ? as_generated
            : std::any_of(std::begin(side_steps), std::end(side_steps), is_wet) ? MaterialId{materials::water}
                                                                                : MaterialId{materials::air};
  });
}

}  // namespace worldhold
