#pragma once

#include <functional>
#include <span>

#include "canvas.hpp"
#include "landform.hpp"
#include "structures.hpp"

namespace worldhold::terrain {

/// No tree reaches further above its ground.
inline constexpr int tree_height_max = 17;

/// The chance of a tree on a plot there; -1 where nothing at all stands.
int tree_permille(const Plan& plan, const Spot& spot);

/// Adds the parts of trees and boulders that lie on the canvas, wherever they are rooted. `spot_at` takes x and z from
/// the canvas's origin, up to four voxels outside it.
void plant_trees(const Plan& plan, const std::function<Spot(int, int)>& spot_at, std::span<const Placed> structures,
                 const Canvas& canvas);

}  // namespace worldhold::terrain
