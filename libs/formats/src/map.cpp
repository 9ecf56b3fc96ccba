#include <png.h>

#include <cmath>
#include <set>

#include "input_file.hpp"
#include "output_file.hpp"
#include "scenery.hpp"
#include "worldhold/base/parallel.hpp"
#include "worldhold/formats/export.hpp"

namespace worldhold::formats {
namespace {

constexpr std::int32_t map_side_max = 8192;
constexpr double map_columns_max = 65'536;  // Of chunks: this bounds the time that a map takes.
constexpr std::int32_t map_reach_of_spawn = 256;
constexpr std::int32_t no_ground = INT32_MIN;

/// Looks straight down, through whatever lets light pass.
struct Ray {
  std::array<float, 3> colour{};
  float light = 1;
  std::int32_t ground = no_ground;

  bool is_spent() const { return light < 0.01F; }
  void meet(MaterialTraits traits, std::int32_t y) {
    // Thinning water lets its shallows show.
    const float cover = static_cast<float>(traits.opacity) / (traits.liquid && traits.opacity < 255 ? 640.F : 255.F);
    for (int i = 0; i < 3; ++i) colour[i] += light * cover * static_cast<float>(traits.rgb >> (16 - 8 * i) & 255);
    light *= 1 - cover;
    if (ground == no_ground && (traits.solid || traits.liquid)) ground = y;
  }
};

class Picture {
 public:
  explicit Picture(const VoxelBox& box, std::int32_t step_least = 1)
      : summary{.box = box, .voxels_a_pixel = step_least} {
    const VoxelPos size = size_of(box);
    for (std::int32_t& step = summary.voxels_a_pixel;; step *= 2) {
      summary.width = (size.x + step - 1) / step;
      summary.height = (size.z + step - 1) / step;
      const double columns = volume_of({size.x / std::max(step, chunk_side), 1, size.z / std::max(step, chunk_side)});
      if (std::max(summary.width, summary.height) <= map_side_max && columns <= map_columns_max) break;
    }
    pixels_.resize(std::size_t{1} * summary.width * summary.height);
    grounds_.resize(pixels_.size(), no_ground);
  }

  MapSummary summary;

  Result<void> draw(const WorldReader& world) {
    const auto stored = WorldReader(world).stored_chunks(chunks_of(summary.box));
    if (!stored) return fail(stored.error());
    HashMap<ChunkPos, std::set<std::int32_t>> stored_heights;
    for (const ChunkPos pos : *stored) stored_heights[{pos.x, 0, pos.z}].insert(pos.y);

    const auto xs = runs(summary.box.min.x, summary.width), zs = runs(summary.box.min.z, summary.height);
    std::vector<WorldReader> readers(worker_count(), world);
    const std::set<std::int32_t> none;
    return run_in_parallel(xs.size() * zs.size(), [&](std::size_t worker, std::size_t job) {
      const Run x = xs[job % xs.size()], z = zs[job / xs.size()];
      const auto heights = stored_heights.find({x.chunk, 0, z.chunk});
      return draw_column(readers[worker], x, z, heights == stored_heights.end() ? none : heights->second);
    });
  }

  /// Lights the ground from the north-west.
  void shade() {
    for (std::size_t i = 0; i < pixels_.size(); ++i) {
      const auto rise_from = [&](bool exists, std::size_t back) {
        const bool is_known = exists && grounds_[i] != no_ground && grounds_[i - back] != no_ground;
        return is_known ? static_cast<float>(grounds_[i] - grounds_[i - back]) : 0.F;
      };
      const auto width = static_cast<std::size_t>(summary.width);
      const float slope =
          (rise_from(i % width > 0, 1) + rise_from(i >= width, width)) / static_cast<float>(summary.voxels_a_pixel);
      const float brightness = 1 + (slope > 0 ? 0.25F : 0.45F) * slope / (std::abs(slope) + 2);
      for (int channel = 0; channel < 3; ++channel) {
        pixels_[i][channel] = static_cast<std::uint8_t>(std::min(255.F, pixels_[i][channel] * brightness));
      }
    }
  }

  Result<Buffer> png() const {
    png_image image{.version = PNG_IMAGE_VERSION,
                    .width = static_cast<png_uint_32>(summary.width),
                    .height = static_cast<png_uint_32>(summary.height),
                    .format = PNG_FORMAT_RGBA,
                    .flags = PNG_IMAGE_FLAG_FAST};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    const auto png = std::make_unique_for_overwrite<std::uint8_t[]>(size);
    if (png_image_write_to_memory(&image, png.get(), &size, 0, pixels_.data(), 0, nullptr) == 0) {
      return fail(Errc::io, image.message);
    }
    return Buffer(png.get(), png.get() + size);
  }

 private:
  /// The pixels along one axis that fall in one chunk.
  struct Run {
    std::int32_t chunk, first, count;
  };

  std::vector<Run> runs(std::int32_t start, std::int32_t pixels) const {
    std::vector<Run> all;
    for (std::int32_t pixel = 0; pixel < pixels; ++pixel) {
      const std::int32_t chunk = (start + pixel * summary.voxels_a_pixel) >> chunk_bits;
      if (all.empty() || all.back().chunk != chunk) all.push_back({chunk, pixel, 0});
      ++all.back().count;
    }
    return all;
  }

  /// The highest chunk of a column in which the land has anything, trees included.
  static std::int32_t land_top(const Generator& land, ChunkPos column) {
    if (land.settings().kind == TerrainKind::empty) return no_ground;
    const VoxelPos corner = origin_of(column);
    column.y = (land.surface_height(corner.x + chunk_side / 2, corner.z + chunk_side / 2) >> chunk_bits) + 4;
    while (land.uniform(column) == materials::air) --column.y;
    return column.y;
  }

  Result<void> draw_column(WorldReader& world, Run x, Run z, const std::set<std::int32_t>& stored) {
    const VoxelBox box = summary.box;
    std::vector<Ray> rays(std::size_t{1} * x.count * z.count);
    const auto pixel_of = [&](std::int32_t ray) {
      return VoxelPos{x.first + ray % x.count, 0, z.first + ray / x.count};
    };
    const auto cast = [&](ChunkPos pos, const DenseChunk& voxels, Bytes) -> Result<void> {
      const VoxelBox inside = overlap_of(box, voxels_of(pos));
      for (std::int32_t i = 0; i < std::ssize(rays); ++i) {
        VoxelPos p{box.min.x + pixel_of(i).x * summary.voxels_a_pixel, inside.max.y,
                   box.min.z + pixel_of(i).z * summary.voxels_a_pixel};
        for (; p.y >= inside.min.y && !rays[i].is_spent(); --p.y) {
          const MaterialId id = world.materials().material_of(voxels[index_in_chunk(p)]);
          if (id != materials::air) rays[i].meet(world.materials().traits(id), p.y);
        }
      }
      return {};
    };
    const std::int32_t top = land_top(world.generator(), {x.chunk, 0, z.chunk});
    for (ChunkPos pos{x.chunk, chunk_of(box.max).y + 1, z.chunk};
         !std::all_of(rays.begin(), rays.end(), std::mem_fn(&Ray::is_spent));) {
      const auto above = stored.lower_bound(pos.y);
      pos.y = std::max(std::min(pos.y - 1, top), above == stored.begin() ? no_ground : *std::prev(above));
      if (pos.y < chunk_of(box.min).y) break;
      if (stored.contains(pos.y)) {
        if (auto read = world.read_voxels({&pos, 1}, cast); !read) return read;
      } else {
        DenseChunk land;
        world.generator().generate(pos, land);
        static_cast<void>(cast(pos, land, {}));
      }
    }
    for (std::int32_t i = 0; i < std::ssize(rays); ++i) {
      keep(std::size_t{1} * pixel_of(i).z * summary.width + pixel_of(i).x, rays[i]);
    }
    return {};
  }

  void keep(std::size_t pixel, const Ray& ray) {
    const float cover = 1 - ray.light;
    if (cover == 0) return;
    for (int i = 0; i < 3; ++i) pixels_[pixel][i] = static_cast<std::uint8_t>(std::lround(ray.colour[i] / cover));
    pixels_[pixel][3] = ray.is_spent() ? 255 : static_cast<std::uint8_t>(cover * 255);
    grounds_[pixel] = ray.ground;
  }

  std::vector<std::array<std::uint8_t, 4>> pixels_;
  std::vector<std::int32_t> grounds_;
};

Result<VoxelBox> default_map_box(const WorldReader& world) {
  const VoxelPos reach{map_reach_of_spawn, 0, map_reach_of_spawn};
  return stored_box(world).map([&](const std::optional<VoxelBox>& stored) {
    VoxelBox box = stored.value_or(box_at(world.spawn() - reach, reach + reach));
    box.min.y = -world_limit;
    box.max.y = world_limit - 1;
    return overlap_of(box, {origin_of(whole_world.min), voxels_of(whole_world.max).max});
  });
}

Result<MapSummary> write_map(const WorldReader& world, const std::filesystem::path& path, std::optional<VoxelBox> box) {
  if (extension_of(path) != ".png") return fail(Errc::invalid_argument, "a map's name ends in .png");
  OutputFile file(path);
  const auto area = file.status().and_then([&] { return box ? *box : default_map_box(world); });
  if (!area) return fail(area.error());
  Picture picture(*area);
  if (auto drawn = picture.draw(world); !drawn) return fail(drawn.error());
  picture.shade();
  return picture.png()
      .and_then([&](const Buffer& png) {
        file.write(png);
        return file.commit();
      })
      .map([&] { return picture.summary; });
}

}  // namespace

Result<MapSummary> draw_map(const WorldReader& world, const std::filesystem::path& path, std::optional<VoxelBox> box) {
  auto summary = write_map(world, path, box);
  if (!summary) return fail("cannot draw '" + path.string() + "'", summary.error());
  return summary;
}

Result<Buffer> draw_tile(const WorldReader& world, const VoxelBox& box, std::int32_t voxels_a_pixel) {
  Picture picture(box, voxels_a_pixel);
  return picture.draw(world).and_then([&] {
    picture.shade();
    return picture.png();
  });
}

}  // namespace worldhold::formats
