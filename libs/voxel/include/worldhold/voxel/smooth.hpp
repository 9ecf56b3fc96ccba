#pragma once

#include <cstdint>

namespace worldhold {

// In a smooth world the upper half of the ids holds ground: seven bits of material, and eight of density. So the store,
// the journal, the history and the wire carry a smooth voxel as they do a block.

/// Smooth worlds have fewer materials than this.
inline constexpr std::uint16_t smooth_bit = 0x8000;
/// Only the first materials can be ground.
inline constexpr std::uint16_t ground_materials_max = 127;

/// A density is 128 plus how far inside the ground the voxel's centre lies, in 64ths of a voxel.
inline constexpr int density_bits = 6, density_inside = 128, density_max = 255;

constexpr bool is_smooth(std::uint16_t voxel) { return voxel >= smooth_bit && voxel >> 8 != 0xff; }
constexpr bool is_ground(std::uint16_t voxel) { return is_smooth(voxel) && (voxel & density_inside) != 0; }
/// Outside the ground, that is the air or the water at the voxel's centre.
constexpr std::uint16_t base_material(std::uint16_t voxel) { return is_smooth(voxel) ? voxel >> 8 & 127 : voxel; }
constexpr std::uint16_t smooth_voxel(std::uint16_t material, int density) {
  return density == 0 ? material : static_cast<std::uint16_t>(smooth_bit | material << 8 | density);
}

}  // namespace worldhold
