#include <fmt/core.h>

#include <cmath>
#include <map>

#include "worldhold/formats/vox_scene.hpp"
#include "writers.hpp"

namespace worldhold::formats {
namespace {

constexpr std::int32_t vox_model_side = 256;

struct VoxPalette {
  std::vector<std::uint32_t> colours;  // From index 1 on.
  std::vector<std::uint8_t> indices;   // By material.
};

/// Takes, 255 times, the colour that is worst served by those taken so far. With no more than that, all are exact.
VoxPalette choose_vox_palette(const Scenery& scenery) {
  VoxPalette palette{.indices = std::vector<std::uint8_t>(scenery.materials.size())};
  const std::vector<MaterialId> all = scenery.palette();
  const auto used = std::span(all).subspan(1);
  std::vector<double> errors(used.size(), INFINITY);
  while (palette.colours.size() < 255) {
    const auto worst = std::max_element(errors.begin(), errors.end());
    if (worst == errors.end() || *worst == 0) break;
    palette.colours.push_back(scenery.materials[used[worst - errors.begin()]].traits.rgb);
    for (std::size_t i = 0; i < used.size(); ++i) {
      const double error = colour_distance(palette.colours.back(), scenery.materials[used[i]].traits.rgb) *
                           std::sqrt(static_cast<double>(scenery.census.counts()[used[i]]));
      if (error >= errors[i]) continue;
      errors[i] = error;
      palette.indices[used[i]] = static_cast<std::uint8_t>(palette.colours.size());
    }
  }
  return palette;
}

/// Writes the chunks inside MAIN.
class VoxWriter {
 public:
  VoxWriter(const Scenery& scenery, OutputFile& file)
      : scenery_(scenery), file_(file), palette_(choose_vox_palette(scenery)), size_(size_of(scenery.box)) {}

  /// Gives their size.
  std::uint32_t write() {
    std::map<VoxVector, std::vector<ChunkPos>> models;  // By their lowest corner, on the file's axes.
    for (const auto& [pos, chunk] : scenery_.chunks) {
      const VoxelBox inside = overlap_of(voxels_of(pos), scenery_.box);
      const auto model_of = [&](VoxelPos p) { return regrid<8>(on_file_axes(p)); };
      GridBox<8>{model_of(inside.min), model_of(inside.min)}
          .with(model_of(inside.max))
          .for_each([&, at = pos](auto model) {
            models[{model.x * vox_model_side, model.y * vox_model_side, model.z * vox_model_side}].push_back(at);
          });
    }
    for (auto& [corner, chunks] : models) {
      std::sort(chunks.begin(), chunks.end(),
                [](ChunkPos a, ChunkPos b) { return std::tie(a.y, a.z, a.x) < std::tie(b.y, b.z, b.x); });
      write_model({corner[0], corner[1], corner[2]}, chunks);
    }
    if (middles_.empty()) write_model({}, {});
    write_scene();
    palette_.colours.resize(256);
    for (const std::uint32_t rgb : palette_.colours) out_.fixed(__builtin_bswap32(rgb << 8 | 0xff));
    end_chunk("RGBA");
    return written_bytes_;
  }

 private:
  VoxelPos on_file_axes(VoxelPos p) const {
    return {p.x - scenery_.box.min.x, scenery_.box.max.z - p.z, p.y - scenery_.box.min.y};
  }

  void write_model(VoxelPos corner, std::span<const ChunkPos> chunks) {
    const VoxelBox whole = box_at({}, {size_.x, size_.z, size_.y});
    const VoxelBox model = overlap_of(whole, box_at(corner, {vox_model_side, vox_model_side, vox_model_side}));
    Buffer voxels;
    const auto dense = std::make_unique<DenseChunk>();
    for (const ChunkPos pos : chunks) {
      scenery_.chunks.at(pos).unpack(*dense);
      for (int i = 0; i < chunk_volume; ++i) {
        if ((*dense)[i] == materials::air) continue;
        const VoxelPos p = on_file_axes(voxel_at(pos, i));
        if (!model.contains(p)) continue;
        for (const int byte : {p.x, p.y, p.z, int{palette_.indices[(*dense)[i]]}}) voxels.push_back(byte);
      }
    }
    if (voxels.empty() && !chunks.empty()) return;
    const VoxelPos size = size_of(model);
    numbers({size.x, size.y, size.z});
    end_chunk("SIZE");
    numbers({static_cast<std::int32_t>(voxels.size() / 4)});
    out_.raw(voxels);
    end_chunk("XYZI");
    // The scene stands on the editor's floor, about its origin.
    middles_.push_back(corner + VoxelPos{size.x / 2 - size_.x / 2, size.y / 2 - size_.z / 2, size.z / 2});
  }

  /// A transform, a group, and then a transform and a shape for each model.
  void write_scene() {
    const auto count = static_cast<std::int32_t>(middles_.size());
    numbers({0, 0, 1, -1, -1, 1, 0});  // Id, no attributes, child, reserved, layer, one frame without attributes.
    end_chunk("nTRN");
    numbers({1, 0, count});
    for (std::int32_t model = 0; model < count; ++model) numbers({2 + 2 * model});
    end_chunk("nGRP");
    for (std::int32_t model = 0; model < count; ++model) {
      numbers({2 + 2 * model, 0, 3 + 2 * model, -1, 0, 1, 1});
      const VoxelPos middle = middles_[model];
      for (const std::string& text : {std::string("_t"), fmt::format("{} {} {}", middle.x, middle.y, middle.z)}) {
        numbers({static_cast<std::int32_t>(text.size())});
        out_.raw(bytes_of(text));
      }
      end_chunk("nTRN");
      numbers({3 + 2 * model, 0, 1, model, 0});
      end_chunk("nSHP");
    }
    numbers({0, 0, -1});
    end_chunk("LAYR");
  }

  void numbers(std::initializer_list<std::int32_t> values) {
    for (const std::int32_t value : values) out_.fixed(value);
  }

  void end_chunk(std::string_view id) {
    std::array<std::uint8_t, 12> head{};
    std::copy(id.begin(), id.end(), head.begin());
    save(&head[4], static_cast<std::uint32_t>(content_.size()));
    file_.write(head);
    file_.write(content_);
    written_bytes_ += head.size() + content_.size();
    content_.clear();
  }

  const Scenery& scenery_;
  OutputFile& file_;
  VoxPalette palette_;
  VoxelPos size_;
  std::vector<VoxelPos> middles_;  // By model.
  Buffer content_;
  ByteWriter out_{content_};
  std::uint32_t written_bytes_ = 0;
};

}  // namespace

void write_vox(const Scenery& scenery, OutputFile& file) {
  const auto write_head = [&](std::uint32_t child_bytes) {
    Buffer head;
    ByteWriter out(head);
    out.raw(bytes_of("VOX "));
    out.fixed(std::int32_t{150});
    out.raw(bytes_of("MAIN"));
    out.fixed(std::array<std::uint32_t, 2>{0, child_bytes});
    file.write(head);
  };
  write_head(0);
  const std::uint32_t child_bytes = VoxWriter(scenery, file).write();
  file.seek(0);
  write_head(child_bytes);
}

}  // namespace worldhold::formats
