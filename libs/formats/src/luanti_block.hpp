#pragma once

#include "source.hpp"

namespace worldhold::formats {

/// Luanti is left-handed, so z becomes -1 - z on the way in and on the way out.
template <int Bits>
constexpr GridPos<Bits> mirrored(GridPos<Bits> p) {
  return {p.x, p.y, -1 - p.z};
}

/// The ids of one block's or schematic's nodes, by content id and param2. `ignore` is as_generated.
class NodeIds {
 public:
  explicit NodeIds(NameCache& cache) : cache_(cache) {}

  [[nodiscard]] Result<void> define(std::uint16_t content, std::string_view name);
  /// Maps a row of nodes, whose content ids are big-endian.
  [[nodiscard]] Result<void> map_row(const std::uint8_t* contents, const std::uint8_t* params,
                                     std::span<MaterialId> out) const;

 private:
  struct Node {
    std::string_view name;  // Empty where the content id is not defined.
    MaterialId plain = as_generated;
  };
  NameCache& cache_;
  std::vector<Node> nodes_;
};

/// Paints a map block of version 25 to 29 onto the section `pos` of our axes. After an error nothing is painted.
/// What it leaves behind goes into `notes`.
[[nodiscard]] Result<void> paint_luanti_block(Bytes blob, SectionPos pos, Workbench& bench, ImportNotes& notes);

}  // namespace worldhold::formats
