#pragma once

#include "entries.hpp"
#include "worldhold/base/hash_map.hpp"
#include "worldhold/sim/scene.hpp"

namespace worldhold::sim {

inline constexpr std::int32_t claim_side_max = 512;

/// Finds claims. Each is an entry in every column of 128 m that it reaches into.
class Claims {
 public:
  explicit Claims(const Entries& entries) : entries_(entries) {}

  bool any() const { return entries_.count(Shelf::claims) != 0; }
  /// The first that overlaps the box and passes the test. Lasts until the next call.
  template <class Test>
  const Claim* find(const VoxelBox& box, Test&& test) {
    const Claim* found = nullptr;
    columns_of(box).for_each([&](SectorPos column) {
      if (found != nullptr) return;
      for (const Claim& claim : in_column(column)) {
        if (claim.box.overlaps(box) && test(claim)) found = &claim;
      }
    });
    return found;
  }

  /// Whether nothing overlaps the box, other than that owner's claim of the very same box.
  bool is_free_for(const VoxelBox& box, Handle owner) {
    return find(box, [&](const Claim& each) { return each.box != box || each.owner != owner; }) == nullptr;
  }

  static std::vector<std::string> keys_of(const VoxelBox& box) {
    std::vector<std::string> keys;
    columns_of(box).for_each([&](SectorPos column) {
      keys.push_back(key_on(Shelf::claims, column.x, column.z, box.min.x, box.min.y, box.min.z));
    });
    return keys;
  }

 private:
  static constexpr std::size_t columns_kept_max = 1 << 16;

  static SectorBox columns_of(const VoxelBox& box) {
    return {regrid<sector_bits>(VoxelPos{box.min.x, 0, box.min.z}),
            regrid<sector_bits>(VoxelPos{box.max.x, 0, box.max.z})};
  }

  const std::vector<Claim>& in_column(SectorPos column) {
    if (std::exchange(revision_, entries_.revision(Shelf::claims)) != entries_.revision(Shelf::claims) ||
        decoded_.size() > columns_kept_max)
      decoded_ = {};
    const auto [place, is_new] = decoded_.try_emplace(column);
    std::vector<Claim>& claims = place.value();
    if (!is_new) return claims;
    entries_.scan(key_on(Shelf::claims, column.x, column.z), {}, [&](const std::string&, const std::string& value) {
      if (auto claim = from_bytes<Claim>(bytes_of(value))) claims.push_back(std::move(*claim));
      return true;
    });
    return claims;
  }

  const Entries& entries_;
  std::uint64_t revision_ = 0;
  HashMap<SectorPos, std::vector<Claim>> decoded_;
};

}  // namespace worldhold::sim
