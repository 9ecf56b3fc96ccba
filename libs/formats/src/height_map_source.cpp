#include <fmt/core.h>
#include <png.h>

#include "big_endian.hpp"
#include "input_file.hpp"
#include "limits.hpp"
#include "source.hpp"

namespace worldhold::formats {
namespace {

/// Reads a PNG's samples as they are stored. libpng's simpler interface would apply gamma, which bends heights.
class PngSamples {
 public:
  explicit PngSamples(Bytes file)
      : in_(file),
        png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, on_error, [](png_structp, const char*) {})),
        info_(png_create_info_struct(png_)) {
    png_set_read_fn(png_, this, on_read);
  }
  PngSamples(const PngSamples&) = delete;
  PngSamples& operator=(const PngSamples&) = delete;
  ~PngSamples() { png_destroy_read_struct(&png_, &info_, nullptr); }

  std::size_t width = 0, length = 0, channels = 0;
  std::unique_ptr<std::uint8_t[]> samples;  // Big-endian, 16 bits each.

  Result<void> read() {
    const std::size_t file_bytes = in_.rest().size();
    std::size_t stored_row_bytes = 0;
    int passes = 0;
    auto done = guarded([&] {
      png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
      png_read_info(png_, info_);
      stored_row_bytes = png_get_rowbytes(png_, info_);
      png_set_expand_16(png_);
      png_set_strip_alpha(png_);
      passes = png_set_interlace_handling(png_);
      png_read_update_info(png_, info_);
    });
    if (!done) return done;
    width = png_get_image_width(png_, info_);
    length = png_get_image_height(png_, info_);
    channels = png_get_channels(png_, info_);
    const std::size_t row_bytes = png_get_rowbytes(png_, info_);
    if (row_bytes * length > build_bytes_max) return over_limit("unpacked, it is", build_bytes_max);
    if (stored_row_bytes * length > file_bytes * deflate_ratio_max) return fail(Errc::corrupt, "it is cut short");
    samples = std::make_unique_for_overwrite<std::uint8_t[]>(row_bytes * length);
    return guarded([&] {
      for (std::size_t row = 0; row < passes * length; ++row) {
        png_read_row(png_, &samples[row % length * row_bytes], nullptr);
      }
      png_read_end(png_, nullptr);
    });
  }

 private:
  /// libpng reports an error by jumping back here, so `calls` holds nothing with a destructor.
  template <class Calls>
  Result<void> guarded(const Calls& calls) {
    if (setjmp(png_jmpbuf(png_)) != 0) return fail(Errc::corrupt, fault_);
    calls();
    return {};
  }
  static void on_error(png_structp png, const char* message) {
    auto& self = *static_cast<PngSamples*>(png_get_error_ptr(png));
    self.fault_ = self.in_.ok() ? fmt::format("the image is damaged ({})", message) : "it is cut short";
    png_longjmp(png, 1);
  }
  static void on_read(png_structp png, std::uint8_t* out, std::size_t count) {
    ByteReader& in = static_cast<PngSamples*>(png_get_io_ptr(png))->in_;
    const Bytes bytes = in.raw(count);
    if (!in.ok()) png_error(png, "");
    std::copy(bytes.begin(), bytes.end(), out);
  }

  ByteReader in_;
  std::string fault_;
  png_structp png_;
  png_infop info_;
};

class HeightMapSource : public Source {
 public:
  Result<void> load(Bytes file, std::int32_t height) {
    if (file.size() < 8 || png_sig_cmp(file.data(), 0, 8) != 0) return fail(Errc::corrupt, "it is not a PNG image");
    PngSamples png(file);
    if (auto read = png.read(); !read) return read;
    samples_ = std::move(png.samples);
    pixel_bytes_ = 2 * png.channels;
    for (std::size_t pixel = 0; png.channels == 3 && pixel < png.width * png.length; ++pixel) {
      const std::uint8_t* red = &samples_[pixel * pixel_bytes_];
      if (std::equal(red, red + 4, red + 2)) continue;
      return fail(Errc::invalid_argument, fmt::format("a height map is grey, but the pixel at {},{} has a colour",
                                                      pixel % png.width, pixel / png.width));
    }
    size_ = {static_cast<std::int32_t>(png.width), height, static_cast<std::int32_t>(png.length)};
    const VoxelBox box = box_at({}, size_ + VoxelPos{0, headroom, 0});
    outline = {.format = "height map", .parts = {box}, .frame = box, .is_land = true, .in_columns = true};
    grass_ = names.id_of("grass").value();
    dirt_ = names.id_of("dirt").value();
    stone_ = names.id_of("stone").value();
    return {};
  }

  Result<void> paint(std::size_t part, Workbench& bench) const override {
    const VoxelBox seen = overlap_of(outline.parts[part], bench.canvas.window());
    const VoxelPos size = size_of(seen);
    std::vector<std::int32_t> tops;
    for (std::int32_t z = seen.min.z; z <= seen.max.z; ++z) {
      for (std::int32_t x = seen.min.x; x <= seen.max.x; ++x) {
        const auto grey = load_big<std::uint16_t>(&samples_[(std::size_t{1} * z * size_.x + x) * pixel_bytes_]);
        tops.push_back(grey * size_.y >> 16);
      }
    }
    const auto [lowest, highest] = std::minmax_element(tops.begin(), tops.end());
    const auto between = [&](std::int32_t from_y, std::int32_t to_y) {
      return overlap_of(seen, {{seen.min.x, from_y, seen.min.z}, {seen.max.x, to_y, seen.max.z}});
    };
    bench.canvas.fill(between(0, *lowest - soil_depth - 1), stone_);
    bench.canvas.fill(between(*highest + 1, seen.max.y), materials::air);
    bench.canvas.for_each_row(between(*lowest - soil_depth, *highest), [&](VoxelPos start, std::span<MaterialId> row) {
      const std::int32_t* top = &tops[(start.z - seen.min.z) * size.x + start.x - seen.min.x];
      for (MaterialId& voxel : row) {
        const std::int32_t depth = *top++ - start.y;
        voxel = depth < 0 ? MaterialId{materials::air} : depth == 0 ? grass_ : depth <= soil_depth ? dirt_ : stone_;
      }
    });
    return {};
  }

 private:
  static constexpr std::int32_t soil_depth = 3;
  static constexpr std::int32_t headroom = 256;  // Cleared above the highest ground, so that no hill roofs a low map.

  std::unique_ptr<std::uint8_t[]> samples_;
  std::size_t pixel_bytes_ = 0;
  VoxelPos size_;
  MaterialId grass_ = 0, dirt_ = 0, stone_ = 0;
};

}  // namespace

Opened open_height_map(const Buffer& file, std::int32_t height) { return load_source<HeightMapSource>(file, height); }

}  // namespace worldhold::formats
