#include "worldhold/formats/site.hpp"

#include <cmath>
#include <vector>

#include "geometry.hpp"

namespace worldhold::formats {
namespace {

constexpr int site_step = 6;
constexpr int site_rows_max = 2000 / site_step;
constexpr int site_rows_compared = 6;  // Counted from the nearest row that has room.

struct Site {
  VoxelPos corner;
  double cost = 0;  // Roughly, metres of gap or burial.
};

/// Stands a build on the ground of its footprint.
Site settle(VoxelPos corner, VoxelPos size, const Generator& land) {
  constexpr int samples = 7;
  std::array<std::int32_t, std::size_t{samples} * samples> heights;
  for (int i = 0; i < samples * samples; ++i) {
    heights[i] = land.surface_height(corner.x + (size.x - 1) * (i % samples) / (samples - 1),
                                     corner.z + (size.z - 1) * (i / samples) / (samples - 1));
  }
  std::sort(heights.begin(), heights.end());
  // At the median, as much of the base shows a gap as is sunk. A slope may bury a low build, which then goes higher.
  corner.y = std::max(heights[heights.size() / 2], heights[heights.size() * 3 / 4] - size.y / 4);
  double cost = 0;
  for (const std::int32_t height : heights) {
    const bool is_water = land.has_relief() && height == 0;
    cost += std::abs(height - corner.y) + (is_water ? 6 : 0);
  }
  return {corner, cost / static_cast<double>(heights.size())};
}

/// How far the ground rises above the line of sight.
double obstruction(const Generator& land, VoxelPos eye, VoxelPos target) {
  constexpr int steps = 8;
  const VoxelPos way = target - eye;
  double most = 0;
  for (int step = 1; step < steps; ++step) {
    const std::int32_t ground = land.surface_height(eye.x + way.x * step / steps, eye.z + way.z * step / steps);
    most = std::max(most, ground - (eye.y + static_cast<double>(way.y) * step / steps));
  }
  return most;
}

}  // namespace

std::optional<VoxelPos> find_site(VoxelPos size, const Generator& land, VoxelPos spawn,
                                  std::span<const ChunkPos> taken) {
  // A taller build stands further off, to fit in the view.
  const std::int32_t gap = std::clamp(size.y / 2, 5, 20);
  const VoxelPos nearest{spawn.x - size.x / 2, 0, spawn.z - gap - size.z};
  std::vector<VoxelBox> obstacles;
  for (const ChunkPos chunk : taken) {
    const VoxelBox box = voxels_of(chunk);
    if (box.min.z < spawn.z && box.max.x > nearest.x - 32 && box.min.x < nearest.x + size.x + 32)
      obstacles.push_back(box);
  }

  std::optional<Site> best;
  for (int row = 0, rows_with_room = 0; row < site_rows_max && rows_with_room < site_rows_compared; ++row) {
    for (int side = -std::min(row, 3); side <= std::min(row, 3); ++side) {
      Site site = settle(nearest + VoxelPos{side * site_step, 0, -row * site_step}, size, land);
      const VoxelBox box = box_at(site.corner, size);
      if (std::any_of(obstacles.begin(), obstacles.end(), [&](const auto& other) { return box.overlaps(other); })) {
        continue;
      }
      const VoxelPos front{box.min.x + size.x / 2, box.min.y + size.y / 2, box.max.z};
      site.cost += obstruction(land, spawn + VoxelPos{0, 2, 0}, front) + 0.25 * row + 0.15 * std::abs(side);
      if (!best || site.cost < best->cost) best = site;
    }
    if (best) ++rows_with_room;
  }
  return best ? std::optional(best->corner) : std::nullopt;
}

}  // namespace worldhold::formats
