#pragma once

#include "site.hpp"

namespace worldhold::terrain {

/// No tree reaches further above its ground.
inline constexpr int tree_height_max = 17;

/// Adds the parts of trees and boulders that lie in the site's chunk, wherever they are rooted.
void plant_trees(const Plan& plan, const Site& site, DenseChunk& out);

}  // namespace worldhold::terrain
