#pragma once

#include "plan.hpp"
#include "worldhold/terrain/generator.hpp"

namespace worldhold::terrain {

// See Generator::generate and Generator::heights.
void lay_distant_land(const Plan& plan, VectorWidth width, NodePos node, BorderedVoxels& out);
HeightRange distant_heights(const Plan& plan, VectorWidth width, NodePos column);

}  // namespace worldhold::terrain
