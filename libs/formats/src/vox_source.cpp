#include <fmt/core.h>

#include "source.hpp"
#include "worldhold/formats/vox_scene.hpp"

namespace worldhold::formats {
namespace {

// A small file can show one model any number of times.
constexpr std::uint64_t vox_placed_voxels_max = 4'000'000'000;
constexpr std::size_t vox_placed_cells_max = 4'000'000;

struct VoxVoxel {
  std::uint8_t x, y, z, colour;
};

/// A model's voxels within one 32³ cube, so that a window meets only those near it.
struct VoxCell {
  VoxVector min{255, 255, 255}, max{};
  std::vector<VoxVoxel> voxels;
};

std::vector<VoxCell> cells_of(const VoxModel& model) {
  std::vector<VoxCell> cells;
  std::array<std::uint16_t, 512> places{};  // In `cells`, plus one.
  for (std::size_t at = 0; at < model.voxels.size(); at += sizeof(VoxVoxel)) {
    const auto voxel = load<VoxVoxel>(&model.voxels[at]);
    if (voxel.colour == 0) continue;
    std::uint16_t& place = places[voxel.x / 32 + voxel.y / 32 * 8 + voxel.z / 32 * 64];
    if (place == 0) {
      cells.emplace_back();
      place = static_cast<std::uint16_t>(cells.size());
    }
    VoxCell& cell = cells[place - 1];
    cell.voxels.push_back(voxel);
    const VoxVector p{voxel.x, voxel.y, voxel.z};
    for (int i = 0; i < 3; ++i) {
      cell.min[i] = std::min(cell.min[i], p[i]);
      cell.max[i] = std::max(cell.max[i], p[i]);
    }
  }
  return cells;
}

class VoxSource : public Source {
 public:
  Result<void> load(Bytes file) {
    auto scene = parse_vox(file);
    if (!scene) return fail(scene.error());
    outline.format = "MagicaVoxel scene";
    note_left_behind(outline.notes, "hidden objects", scene->hidden);
    instances_ = std::move(scene->instances);
    cells_.resize(scene->models.size());

    std::uint64_t placed_voxels = 0;
    for (const VoxInstance& instance : instances_) {
      auto& cells = cells_[instance.model];
      if (!cells) cells = coloured(cells_of(scene->models[instance.model]), scene->palette);
      for (const VoxCell& cell : *cells) {
        const VoxelBox box = box_between(instance.place(cell.min), instance.place(cell.max));
        outline.frame = outline.frame.value_or(box).with(box.min).with(box.max);
        outline.parts.push_back(box);
        placed_.push_back({&instance, &cell});
        placed_voxels += cell.voxels.size();
      }
      if (placed_voxels > vox_placed_voxels_max || placed_.size() > vox_placed_cells_max) {
        return fail(Errc::too_large, "its scene passes the limit of 4 billion voxels, in 4 million cubes of 32");
      }
    }
    return {};
  }

  Result<void> paint(std::size_t part, Workbench& bench) const override {
    const VoxInstance instance = *placed_[part].instance;
    const auto paint_chunk = [&](const VoxelBox seen, DenseChunk& voxels, const VoxelPos origin) {
      for (const VoxVoxel voxel : placed_[part].cell->voxels) {
        const VoxelPos p = instance.place({voxel.x, voxel.y, voxel.z});
        if (seen.contains(p)) voxels[index_in_chunk(p - origin)] = ids_[voxel.colour];
      }
    };
    bench.canvas.for_each_chunk(outline.parts[part], paint_chunk);
    return {};
  }

 private:
  /// Names only the colours in use, so that a world does not gain 255 materials from each file.
  std::vector<VoxCell> coloured(std::vector<VoxCell> cells, const std::array<std::uint32_t, 256>& palette) {
    for (const VoxCell& cell : cells) {
      for (const VoxVoxel voxel : cell.voxels) {
        MaterialId& id = ids_[voxel.colour];
        if (id == materials::air) id = names.id_of(fmt::format("#{:06x}", palette[voxel.colour])).value();
      }
    }
    return cells;
  }

  struct PlacedCell {
    const VoxInstance* instance;
    const VoxCell* cell;
  };
  std::vector<VoxInstance> instances_;
  std::vector<std::optional<std::vector<VoxCell>>> cells_;  // By model, for those that are shown.
  std::vector<PlacedCell> placed_;                          // By part.
  std::array<MaterialId, 256> ids_{};
};

}  // namespace

Opened open_vox(const Buffer& file) { return load_source<VoxSource>(file); }

}  // namespace worldhold::formats
