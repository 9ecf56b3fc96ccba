#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "worldhold/base/error.hpp"
#include "worldhold/voxel/smooth.hpp"

namespace worldhold {

using MaterialId = std::uint16_t;

/// In an overlay, a voxel that nobody has touched. It is no material, which leaves 65,535 ids.
inline constexpr MaterialId as_generated = 0xffff;

/// Every world starts with these. They are part of the stored format: the list never changes.
namespace materials {
enum : MaterialId {
  air,
  stone,
  dirt,
  grass,
  sand,
  water,
  wood,
  leaves,
  gravel,
  snow,
  planks,
  brick,
  glass,
  cobble,
  clay,
  lamp,
  builtin_count
};
}  // namespace materials

/// Containers are the voxels of this material, which follows the built-in ones.
inline constexpr std::string_view chest_name = "chest";

/// These two are for smooth worlds. A block is just outside the ground, which therefore closes in on it without a gap.
constexpr bool is_block(MaterialId voxel) {
  return !is_smooth(voxel) && voxel != materials::air && voxel != materials::water;
}
constexpr int density_of(MaterialId voxel) {
  return is_smooth(voxel) ? voxel & density_max : is_block(voxel) ? density_inside - 1 : 0;
}

/// How a material looks, and what it does to a body in it.
struct MaterialTraits {
  std::uint32_t rgb = 0;
  std::uint8_t opacity = 255;  // 0 is not drawn; anything under 255 shows what is behind it.
  bool solid = true;
  bool liquid = false;
  bool operator==(const MaterialTraits&) const = default;
};

struct Material {
  std::string name;
  MaterialTraits traits;
  bool operator==(const Material&) const = default;
};

inline constexpr std::size_t material_name_bytes_max = 512;

/// The colour of a name of the form `#rrggbb`, in either case.
std::optional<std::uint32_t> colour_in_name(std::string_view name);

/// The traits of a built-in material or a colour. Any other name is solid, with a colour made from its letters.
MaterialTraits default_traits(std::string_view name);

[[nodiscard]] Result<void> check_material_count(std::size_t count, bool smooth);

/// A world's materials. An id never changes once it is given.
class MaterialTable {
 public:
  /// Holds the built-in materials.
  MaterialTable();

  /// The id of this name, which is added if it is new; a name that is there keeps its traits.
  [[nodiscard]] Result<MaterialId> add(Material material);
  std::optional<MaterialId> find(std::string_view name) const;
  void set_traits(MaterialId id, MaterialTraits traits) { materials_[id].traits = traits; }

  std::size_t size() const { return materials_.size(); }
  const std::vector<Material>& all() const { return materials_; }
  /// A voxel's material. An id past the table's end that has the form of a smooth voxel is one.
  MaterialId material_of(MaterialId voxel) const { return voxel < size() ? voxel : base_material(voxel); }
  /// 0 unless it is smooth.
  std::uint8_t density(MaterialId voxel) const { return voxel >= size() && is_smooth(voxel) ? voxel & density_max : 0; }
  const Material& operator[](MaterialId voxel) const { return materials_[material_of(voxel)]; }
  std::string name_of(MaterialId voxel) const { return material_of(voxel) < size() ? (*this)[voxel].name : "unknown"; }
  /// An id that this table lacks is solid: a client may hear of a voxel before it hears of its material.
  MaterialTraits traits(MaterialId voxel) const {
    return material_of(voxel) < size() ? (*this)[voxel].traits : MaterialTraits{};
  }

 private:
  std::vector<Material> materials_;
  std::map<std::string, MaterialId, std::less<>> ids_;
};

}  // namespace worldhold
