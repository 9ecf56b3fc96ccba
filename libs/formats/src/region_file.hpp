#pragma once

#include "input_file.hpp"
#include "nbt.hpp"
#include "source.hpp"

namespace worldhold::formats {

inline constexpr int region_side = 32;  // In Minecraft's chunks.

/// An .mca file: a table of 32 x 32 slots, then each chunk compressed on its own.
class RegionFile {
 public:
  /// An empty file is a region without chunks.
  [[nodiscard]] static Result<RegionFile> open(const std::filesystem::path& path);

  /// A column's slot is given by the low bits of its coordinates.
  bool has(SectionPos column) const { return slot(column) != 0; }
  /// The chunk's document, which lasts until the workbench's next use. An oversized one is found by `column`.
  [[nodiscard]] Result<nbt::Tag> read(SectionPos column, Workbench& bench) const;

 private:
  RegionFile(std::filesystem::path path, InputFile file) : path_(std::move(path)), file_(std::move(file)) {}
  std::uint32_t slot(SectionPos column) const {
    return load_big<std::uint32_t>(&slots_[4 * ((column.x & 31) + (column.z & 31) * region_side)]);
  }
  /// Fills `packed`, and gives the number of its compression.
  Result<int> read_packed(SectionPos column, Buffer& packed) const;

  std::filesystem::path path_;
  InputFile file_;
  std::array<std::uint8_t, 4 * region_side * region_side> slots_{};
};

}  // namespace worldhold::formats
