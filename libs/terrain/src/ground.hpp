#pragma once

#include "site.hpp"

namespace worldhold::terrain {

/// From here down there is only stone.
inline constexpr std::int32_t cave_floor_y = -128;

/// Fills the site's chunk with rock, soil, water and air, and hollows out its caves.
void lay_ground(const Plan& plan, VectorWidth width, const Site& site, DenseChunk& out);

}  // namespace worldhold::terrain
