#pragma once

#include <memory>
#include <span>
#include <vector>

#include "geometry.hpp"
#include "worldhold/base/hash_map.hpp"
#include "worldhold/voxel/voxel_data.hpp"

namespace worldhold::formats {

/// Ordered as a chunk is: x runs fastest, then z, then y.
using Section = std::array<MaterialId, section_volume>;

/// The few chunks that one thread is making. A reader paints in its file's own coordinates, and whatever falls outside
/// the window is dropped, so a reader knows nothing of where the import goes. Unpainted voxels are as_generated.
class Canvas {
 public:
  /// One chunk. Most of a world is sky or rock, so fills stay a list until something else is painted.
  class Sheet {
   public:
    ChunkPos pos;
    std::vector<VoxelDatum> data;

    /// The material, if fills of one cover the whole chunk.
    std::optional<MaterialId> uniform() const;
    DenseChunk& voxels();

   private:
    friend Canvas;
    struct Fill {
      VoxelBox box;
      MaterialId material;
    };
    void apply(const Fill& fill);

    std::vector<Fill> fills_;
    bool dense_ = false;
    std::unique_ptr<DenseChunk> voxels_;
  };

  /// Starts afresh. A file's voxel p lies at p + shift in `chunks`.
  void reset(const ChunkBox& chunks, VoxelPos shift);
  const VoxelBox& window() const { return window_; }
  std::span<Sheet> sheets() { return std::span(sheets_).first(places_.size()); }

  /// No two fills overlap.
  void fill(const VoxelBox& box, MaterialId material);
  void put(SectionPos pos, const Section& section);
  void put_datum(VoxelPos pos, DatumKind kind, Buffer bytes);

  /// Calls `visit(part, voxels, origin)` for the part of `box` in each chunk: p is voxels[index_in_chunk(p - origin)].
  template <class Visit>
  void for_each_chunk(const VoxelBox& box, Visit&& visit) {
    for_each_sheet(box, [&](Sheet& sheet, const VoxelBox& part) {
      visit(moved(part, VoxelPos{} - shift_), sheet.voxels(), origin_of(sheet.pos) - shift_);
    });
  }

  /// Calls `paint(start, row)` for runs along x that together cover `box`.
  template <class Paint>
  void for_each_row(const VoxelBox& box, Paint&& paint) {
    for_each_chunk(box, [&](const VoxelBox part, DenseChunk& voxels, const VoxelPos origin) {
      const auto length = static_cast<std::size_t>(size_of(part).x);
      for (VoxelPos p = part.min; p.y <= part.max.y; ++p.y) {
        MaterialId* row = &voxels[index_in_chunk(VoxelPos{p.x, p.y, part.min.z} - origin)];
        for (p.z = part.min.z; p.z <= part.max.z; ++p.z) {
          paint(p, std::span(row + (p.z - part.min.z) * chunk_side, length));
        }
      }
    });
  }

 private:
  Sheet& sheet_at(ChunkPos pos);

  template <class Visit>
  void for_each_sheet(const VoxelBox& box, Visit&& visit) {
    const VoxelBox seen = moved(overlap_of(box, window_), shift_);
    if (is_empty(seen)) return;
    chunks_of(seen).for_each([&](ChunkPos pos) { visit(sheet_at(pos), overlap_of(seen, voxels_of(pos))); });
  }

  VoxelBox window_;
  VoxelPos shift_;
  std::vector<Sheet> sheets_;  // Kept from one window to the next, for their memory.
  HashMap<ChunkPos, std::size_t> places_;
};

}  // namespace worldhold::formats
