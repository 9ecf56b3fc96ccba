#include <algorithm>
#include <cmath>

#include "worldhold/voxel/brush.hpp"

namespace worldhold {
namespace {

constexpr int fine_a_voxel = 1 << density_bits;
/// Densities change this far outside a shape.
constexpr std::int32_t band_voxels = density_inside / fine_a_voxel + 1;

/// How far inside the shape the voxel's centre lies.
int depth_in(const Brush& brush, VoxelPos pos) {
  const auto gap = [&](std::int64_t along, int axis) {
    return std::abs(along * fine_a_voxel + fine_a_voxel / 2 - brush.centre[axis]);
  };
  const std::int64_t x = gap(pos.x, 0), y = gap(pos.y, 1), z = gap(pos.z, 2);
  // IEEE 754 fixes every bit of a square root.
  const auto distance = brush.shape == Brush::Shape::box
                            ? std::max({x, y, z})
                            : static_cast<std::int64_t>(std::sqrt(static_cast<double>(x * x + y * y + z * z)));
  return static_cast<int>(brush.radius - distance);
}

}  // namespace

VoxelPos Brush::centre_voxel() const {
  const auto voxel = [this](int axis) { return static_cast<std::int32_t>(centre[axis] >> density_bits); };
  return {voxel(0), voxel(1), voxel(2)};
}

VoxelBox Brush::bounds() const {
  const bool has_band = shape != Shape::smooth && mode != Mode::paint;
  return box_around<0>(centre_voxel(),
                       static_cast<std::int32_t>(radius >> density_bits) + (has_band ? band_voxels : 1));
}

Brush brush_at(Brush::Shape shape, Brush::Mode mode, const std::array<double, 3>& centre, double radius,
               MaterialId material) {
  const auto fine = [](double metres) {
    return std::llround((std::abs(metres) < world_limit ? metres : world_limit) * fine_a_voxel);
  };
  return {shape,
          mode,
          {fine(centre[0]), fine(centre[1]), fine(centre[2])},
          static_cast<std::uint32_t>(std::max(fine(radius), 0LL)),
          material};
}

Refusal check_brush(const Brush& brush, std::uint32_t metres_max, const MaterialTable& table) {
  if (metres_max == 0) return Refusal::not_smooth;
  if (brush.shape > Brush::Shape::smooth || brush.mode > Brush::Mode::paint) return Refusal::bad_brush;
  if (brush.radius < fine_a_voxel / 2 || brush.radius > metres_max * fine_a_voxel) return Refusal::bad_brush_radius;
  constexpr std::int64_t limit = std::int64_t{world_limit - chunk_side} * fine_a_voxel;
  if (std::any_of(brush.centre.begin(), brush.centre.end(),
                  [](std::int64_t along) { return along < -limit || along > limit; }))
    return Refusal::outside_world;
  if (brush.shape == Brush::Shape::smooth || brush.mode == Brush::Mode::dig) return Refusal::none;
  if (brush.material >= std::min<std::size_t>(table.size(), ground_materials_max)) return Refusal::bad_brush_material;
  const auto& [name, traits] = table[brush.material];
  return traits.solid && traits.opacity == 255 && name != chest_name ? Refusal::none : Refusal::bad_brush_material;
}

VoxelBox stroke_bounds(const Brush& brush, ChunkPos chunk) {
  const VoxelBox whole = voxels_of(chunk);
  const VoxelPos rim = brush.shape == Brush::Shape::smooth ? VoxelPos{1, 1, 1} : VoxelPos{};
  return overlap_of(brush.bounds(), {whole.min + rim, whole.max - rim});
}

MaterialId brushed(const Brush& brush, VoxelPos pos, MaterialId voxel, const std::array<MaterialId, 6>& around) {
  if (is_block(voxel)) return voxel;
  const int depth = depth_in(brush, pos), before = density_of(voxel);
  int density = before;
  MaterialId filling = brush.material;
  if (brush.shape == Brush::Shape::smooth) {
    int sum = 3;
    MaterialId densest = materials::air;
    for (const MaterialId neighbour : around) {
      sum += density_of(neighbour);
      if (density_of(neighbour) > density_of(densest)) densest = neighbour;
    }
    density += (sum / 6 - before) * std::clamp(depth, 0, fine_a_voxel) / fine_a_voxel;
    filling = base_material(densest);
  } else if (brush.mode == Brush::Mode::paint) {
    return depth >= 0 && is_ground(voxel) ? smooth_voxel(brush.material, before) : voxel;
  } else if (brush.mode == Brush::Mode::add) {
    density = std::max(before, std::min(density_inside + depth, density_max));
  } else {
    density = std::min(before, std::max(density_inside - 1 - depth, 0));
  }
  const bool inside = density >= density_inside;
  return smooth_voxel(inside == is_ground(voxel) ? base_material(voxel)
                      : inside                   ? filling
                                                 : MaterialId{materials::air},
                      density);
}

}  // namespace worldhold
