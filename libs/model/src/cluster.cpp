#include "worldhold/model/cluster.hpp"
#include "worldhold/base/hash_map.hpp"

namespace worldhold {

namespace {

constexpr int sector_axis_bits = 19;
constexpr std::int32_t chunk_limit = world_limit >> chunk_bits;

}  // namespace

LockId lock_of(ChunkPos chunk) {
  std::uint64_t sector = 0, inside = 0;
  for (const std::int32_t axis : {chunk.x, chunk.z, chunk.y}) {
    sector = sector << sector_axis_bits | static_cast<std::uint64_t>(axis + chunk_limit) >> 2;
    inside = inside << 2 | (axis & 3);
  }
  return LockId{sector << 6 | inside};
}

std::optional<ChunkPos> chunk_under(LockId lock) {
  const std::uint64_t bits = value_of(lock);
  const auto axis = [bits](int place) {
    const std::uint64_t sector = bits >> (6 + place * sector_axis_bits) & ((1 << sector_axis_bits) - 1);
    return static_cast<std::int32_t>(sector << 2 | (bits >> 2 * place & 3)) - chunk_limit;
  };
  return bits >> 63 == 0 ? std::optional(ChunkPos{axis(2), axis(0), axis(1)}) : std::nullopt;
}

LockId lock_named(std::string_view name) {
  // The same on every machine, which std::hash need not be.
  std::uint64_t hash = 0;
  for (const unsigned char letter : name) hash = mix_bits(hash + letter + 1);
  return LockId{std::uint64_t{7} << 61 | hash};
}

}  // namespace worldhold
