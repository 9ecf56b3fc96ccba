#include "worldhold/mesh/quad.hpp"

#include <algorithm>

namespace worldhold {

std::array<QuadCorner, 4> Quad::corners() const {
  const auto corner = [&](int u, int v) {
    return QuadCorner{voxel() + on_face_axes(face(), looks_to_plus(face()) ? 1 : 0, u * width(), v * height()),
                      occlusion(u, v)};
  };
  std::array all{corner(0, 0), corner(1, 0), corner(1, 1), corner(0, 1)};
  const bool u_cross_v_looks_in = face() == Face::plus_x || face() == Face::plus_y || face() == Face::minus_z;
  if (u_cross_v_looks_in) std::swap(all[1], all[3]);
  if (all[0].occlusion + all[2].occlusion > all[1].occlusion + all[3].occlusion) {
    std::rotate(all.begin(), all.begin() + 1, all.end());
  }
  return all;
}

}  // namespace worldhold
