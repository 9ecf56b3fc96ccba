#include <algorithm>
#include <tuple>
#include <utility>

#include "worldhold/base/bits.hpp"
#include "worldhold/base/fingerprint.hpp"
#include "worldhold/voxel/levels.hpp"

namespace worldhold {
namespace {

constexpr int layer_volume = chunk_side * chunk_side;

/// The upper four come first, since land is seen from above.
MaterialId coarse_cell(const std::array<MaterialId, 8>& cells, const MaterialTable& table) {
  int touched = 0, filled = 0, ground = 0, density = 0, best_votes = 0;
  MaterialId best = materials::air, best_ground = materials::air;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const MaterialId cell = cells[i];
    if (cell == as_generated) continue;
    ++touched;
    density += table.density(cell);
    if (table.density(cell) >= density_inside && ground++ == 0) best_ground = base_material(cell);
    const MaterialTraits traits = table.traits(cell);
    if (table.density(cell) != 0 || traits.opacity == 0 || !(traits.solid || traits.liquid)) continue;
    ++filled;
    const int votes = static_cast<int>(std::count(cells.begin(), cells.end(), cell)) + (i < 4 ? 8 : 0);
    if (votes > best_votes) std::tie(best, best_votes) = std::pair(cell, votes);
  }
  if (filled >= 2) return best;
  if (touched <= 4) return as_generated;
  // A cell is twice as large, so the surface is half as many cells away.
  const int mean = density / touched, coarse = mean == 0 || mean == density_max ? mean : (mean + density_inside) / 2;
  return smooth_voxel(coarse >= density_inside ? best_ground : MaterialId{materials::air}, coarse);
}

}  // namespace

std::uint32_t stamp_of(Bytes bytes) { return bytes.empty() ? 0 : static_cast<std::uint32_t>(fingerprint(bytes)); }

void coarsen(const DenseChunk& child, int place, const MaterialTable& table, DenseChunk& parent) {
  constexpr int half = chunk_side / 2;
  const VoxelPos corner{(place & 1) * half, (place >> 2) * half, (place >> 1 & 1) * half};
  std::array<MaterialId, 8> last{};
  MaterialId made = materials::air;
  VoxelBox{{}, {half - 1, half - 1, half - 1}}.for_each([&](VoxelPos cell) {
    const MaterialId* low = &child[index_in_chunk(cell + cell)];
    const MaterialId* high = low + layer_volume;
    const std::array cells{high[0], high[1], high[chunk_side], high[chunk_side + 1],
                           low[0],  low[1],  low[chunk_side],  low[chunk_side + 1]};
    if (std::exchange(last, cells) != cells) made = coarse_cell(cells, table);
    parent[index_in_chunk(corner + cell)] = made;
  });
}

void blur_hidden(DenseChunk& overlay, const MaterialTable& table) {
  std::array<std::uint32_t, layer_volume> opaque{};
  for (int index = 0; index < chunk_volume; ++index) {
    const MaterialId cell = overlay[index];
    opaque[index / chunk_side] |= std::uint32_t{cell < table.size() && table.traits(cell).opacity == 255}
                                  << index % chunk_side;
  }
  // A wall may end just at the node's side, so only the floor is taken to have its like beyond it.
  for (int row = 0; row < layer_volume - chunk_side; ++row) {
    const std::uint32_t own = opaque[row];
    if (const int z = row % chunk_side; z == 0 || z == chunk_side - 1) continue;
    const std::uint32_t hidden = own & own << 1 & own >> 1 & opaque[row + chunk_side] &
                                 opaque[row < chunk_side ? row : row - chunk_side] & opaque[row - 1] & opaque[row + 1];
    for_each_bit(hidden, [&](int x) {
      const int index = row * chunk_side + x;
      overlay[index] = overlay[index - (row >= chunk_side ? layer_volume : 1)];
    });
  }
}

}  // namespace worldhold
