#include "ores.hpp"
#include <sodium.h>

namespace worldhold::sim {

static_assert(secret_bytes == crypto_shorthash_KEYBYTES);

void Ores::define(const std::vector<Ore>& ores, const MaterialTable& table, std::string_view secret) {
  secret_ = secret;
  veins_.clear();
  for (const Ore& ore : ores)
    veins_.push_back({*table.find(ore.material), *table.find(ore.within), ore.below, ore.share});
}

const Ores::Vein* Ores::at(VoxelPos pos) const {
  // A vein is about three quarters of a cube of eight voxels.
  const GridPos<1> cube = regrid<1>(pos);
  std::uint8_t hash[crypto_shorthash_BYTES];
  crypto_shorthash(hash, reinterpret_cast<const std::uint8_t*>(&cube), sizeof cube, bytes_of(secret_).data());
  const int corner = (pos.x & 1) | (pos.y & 1) << 1 | (pos.z & 1) << 2;
  if ((load<std::uint16_t>(hash + 4) >> 2 * corner & 3) == 0) return nullptr;
  double chance = load<std::uint32_t>(hash) * 0x1p-32 * 0.75;
  for (const Vein& vein : veins_) {
    if ((chance -= vein.share) < 0) return pos.y < vein.below ? &vein : nullptr;
  }
  return nullptr;
}

}  // namespace worldhold::sim
