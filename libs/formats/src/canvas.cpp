#include "canvas.hpp"

#include <cstring>

namespace worldhold::formats {

std::optional<MaterialId> Canvas::Sheet::uniform() const {
  if (dense_) return std::nullopt;
  double covered = 0;
  for (const Fill& fill : fills_) {
    if (fill.material == fills_[0].material) covered += volume_of(size_of(fill.box));
  }
  return covered == chunk_volume ? std::optional(fills_[0].material) : std::nullopt;
}

DenseChunk& Canvas::Sheet::voxels() {
  if (dense_) return *voxels_;
  if (!voxels_) voxels_ = std::make_unique_for_overwrite<DenseChunk>();
  const auto everywhere = uniform();
  voxels_->fill(everywhere.value_or(as_generated));
  if (!everywhere) std::for_each(fills_.begin(), fills_.end(), [&](const Fill& fill) { apply(fill); });
  dense_ = true;
  return *voxels_;
}

void Canvas::Sheet::apply(const Fill& fill) {
  const VoxelPos size = size_of(fill.box);
  const MaterialId material = fill.material;
  for (int y = 0; y < size.y; ++y) {
    MaterialId* layer = &(*voxels_)[index_in_chunk(fill.box.min + VoxelPos{0, y, 0})];
    for (int z = 0; z < size.z; ++z) {
      // A length known to the compiler makes two vector stores of the usual case.
      if (size.x == section_side) {
        std::fill_n(layer + z * chunk_side, section_side, material);
      } else {
        std::fill_n(layer + z * chunk_side, size.x, material);
      }
    }
  }
}

void Canvas::reset(const ChunkBox& chunks, VoxelPos shift) {
  shift_ = shift;
  window_ = {origin_of(chunks.min) - shift, voxels_of(chunks.max).max - shift};
  places_.clear();
}

Canvas::Sheet& Canvas::sheet_at(ChunkPos pos) {
  const auto [place, is_new] = places_.try_emplace(pos, places_.size());
  if (place->second == sheets_.size()) sheets_.emplace_back();
  Sheet& sheet = sheets_[place->second];
  if (is_new) {
    sheet.pos = pos;
    sheet.data.clear();
    sheet.fills_.clear();
    sheet.dense_ = false;
  }
  return sheet;
}

void Canvas::fill(const VoxelBox& box, MaterialId material) {
  if (material == as_generated) return;
  for_each_sheet(box, [&](Sheet& sheet, const VoxelBox& part) {
    if (sheet.dense_) return sheet.apply({part, material});
    sheet.fills_.push_back({part, material});
  });
}

void Canvas::put(SectionPos pos, const Section& section) {
  if (std::equal(section.begin() + 1, section.end(), section.begin())) return fill(voxels_of(pos), section[0]);
  for_each_row(voxels_of(pos), [&](VoxelPos start, std::span<MaterialId> row) {
    const MaterialId* from = &section[(start.x & 15) | (start.z & 15) << 4 | (start.y & 15) << 8];
    if (row.size() == section_side) {
      std::memcpy(row.data(), from, section_side * sizeof *from);
    } else {
      std::memcpy(row.data(), from, row.size_bytes());
    }
  });
}

void Canvas::put_datum(VoxelPos pos, DatumKind kind, Buffer bytes) {
  if (!window_.contains(pos)) return;
  sheet_at(chunk_of(pos + shift_)).data.push_back({index_in_chunk(pos + shift_), kind, std::move(bytes)});
}

}  // namespace worldhold::formats
