#include <algorithm>
#include <cstring>
#include <utility>

#include "forms.hpp"
#include "range_coder.hpp"

namespace worldhold::codec {
namespace {

constexpr int smooth_layer = chunk_side * chunk_side;

/// What kind of voxel it is. Those within the band around the surface carry nearly all of the bits.
enum Sort : std::uint8_t { untouched, open, full, band, other, sort_count };

Sort sort_of(MaterialId voxel) {
  if (voxel == as_generated) return untouched;
  if (!is_smooth(voxel)) return is_block(voxel) ? other : open;
  return density_of(voxel) == density_max ? full : density_of(voxel) == 0 ? other : band;
}

/// States the model once, for the encoder and the decoder. It reads only voxels that have been coded.
template <class Coder>
class SmoothModel {
 public:
  SmoothModel(Coder& coder, const MaterialId* voxels) : coder_(coder), voxels_(voxels) {}

  bool row_repeats(int row, bool truth) {
    const int last = std::exchange(repeated_, false) ? 1 : 0;
    const bool below = row >= chunk_side && repeats_[row - chunk_side];
    return repeats_[row] = repeated_ = ask(coder_, repeat_chances_[last][below ? 1 : 0], truth);
  }

  MaterialId code(int index, MaterialId truth) {
    // By which of x, z and y is one back.
    std::array<MaterialId, 8> near;
    const int edges = (index % chunk_side == 0 ? 1 : 0) | (index % smooth_layer < chunk_side ? 2 : 0) |
                      (index < smooth_layer ? 4 : 0);
    for (int corner = 1; corner < 8; ++corner) {
      const int back = (corner & 1) + (corner >> 1 & 1) * chunk_side + (corner >> 2) * smooth_layer;
      near[corner] = (corner & edges) != 0 ? as_generated : voxels_[index - back];
    }
    // The rows before also show what lies ahead.
    const auto is_alike = [&](int back) { return index >= back && voxels_[index - back] == near[1]; };
    const auto ahead = [&] {
      return is_alike(chunk_side - 1) + 2 * is_alike(smooth_layer - chunk_side) + 4 * (near[7] == near[1]);
    };
    // Most of a chunk lies amid its like, where one question is enough.
    if (near[1] == near[2] && near[1] == near[4] && sort_of(near[1]) != band &&
        ask(coder_, amid_chances_[sort_of(near[1])][ahead()], truth == near[1]))
      return near[1];
    const auto [guess, quality] = predict(index, near);
    const int level =
        quality == 4 ? 5 : (guess > -8) + (guess > 8) + (guess > density_max - 8) + (guess > density_max + 8);
    const Sort sort = code_sort(
        sort_chances_[(sort_of(near[1]) * sort_count + sort_of(near[2])) * sort_count + sort_of(near[4])][level],
        coarse_sort_chances_[sort_of(near[1])][level], sort_of(truth));
    if (sort == untouched) return as_generated;
    if (sort == other)
      return code_like(truth, near, 2, [](MaterialId voxel) { return sort_of(voxel) == other ? voxel : as_generated; });
    int density = sort == open ? 0 : density_max;
    if (sort == band)
      density = std::clamp(code_density(index, std::clamp(guess, 1, density_max - 1), quality, density_of(truth)), 1,
                           density_max - 1);
    const bool inside = density >= density_inside;
    const auto on_this_side = [inside](MaterialId voxel) {
      return voxel != as_generated && !is_block(voxel) && is_ground(voxel) == inside ? base_material(voxel)
                                                                                     : as_generated;
    };
    return smooth_voxel(code_like(base_material(truth), near, inside ? 1 : 0, on_this_side), density);
  }

 private:
  struct Guess {
    int density, quality;  // 0 is best, and 4 knows nothing.
  };

  /// A distance field is nearly linear, so planes and lines through the voxels before are good guesses.
  Guess predict(int index, const std::array<MaterialId, 8>& near) const {
    std::array<int, 8> value{};
    int known = 0, banded = 0;
    for (int corner = 1; corner < 8; ++corner) {
      const Sort sort = sort_of(near[corner]);
      value[corner] = density_of(near[corner]);
      known |= (sort != untouched && sort != other ? 1 : 0) << corner;
      banded |= (sort == band ? 1 : 0) << corner;
    }
    if (banded == 0xfe) return {value[1] + value[2] + value[4] - value[3] - value[5] - value[6] + value[7], 0};
    int sum = 0, count = 0;
    const auto add_planes = [&](int usable) {
      for (const auto& [a, b] : {std::pair(1, 2), {1, 4}, {2, 4}}) {
        const int needed = 1 << a | 1 << b | 1 << (a | b);
        if ((usable & needed) == needed) sum += value[a] + value[b] - value[a | b], ++count;
      }
    };
    add_planes(banded);
    if (count != 0) return {(sum + count / 2) / count, 1};
    for (const auto& [corner, step] : {std::pair(1, 1), {2, chunk_side}, {4, smooth_layer}}) {
      const bool has_two =
          (banded >> corner & 1) != 0 && index / step % chunk_side >= 2 && sort_of(voxels_[index - 2 * step]) == band;
      if (has_two) sum += 2 * value[corner] - density_of(voxels_[index - 2 * step]), ++count;
    }
    if (count == 0) add_planes(known);
    if (count != 0) return {sum / count, 2};
    for (const int corner : {1, 2, 4}) {
      if ((known >> corner & 1) != 0) sum += value[corner], ++count;
    }
    return count != 0 ? Guess{sum / count, 3} : Guess{last_blind_, 4};
  }

  Sort code_sort(std::array<Chance, sort_count>& chances, std::array<Chance, sort_count>& coarse, Sort truth) {
    int sort = 0;
    while (sort < other && !ask(coder_, chances[sort], coarse[sort], sort == truth)) ++sort;
    return static_cast<Sort>(sort);
  }

  /// The error's length in bits, one question at a time, then its top bit after the first, then the rest as it is.
  int code_density(int index, int guess, int quality, int truth) {
    const auto error = static_cast<std::uint32_t>(to_zigzag(truth - guess)) + 1;
    // Errors are large along the creases between shapes.
    const auto width_at = [&](int back) { return widths_[(index - back) & (smooth_layer - 1)]; };
    auto& chances =
        error_chances_[quality][std::min((width_at(1) + width_at(chunk_side) + width_at(smooth_layer) + 1) / 3, 5)];
    int width = 0;
    while (width < 9 && ask(coder_, chances[width], coarse_error_chances_[quality][width], error >> (width + 1) != 0))
      ++width;
    std::uint32_t coded = 1;
    if (width > 0) coded = 2 + (ask(coder_, top_bit_chances_[quality][width], (error >> (width - 1) & 1) != 0) ? 1 : 0);
    if (width > 1) coded = coded << (width - 1) | coder_.pick(1U << (width - 1), error & ((1U << (width - 1)) - 1));
    widths_[index & (smooth_layer - 1)] = static_cast<std::uint8_t>(width);
    const int density = guess + static_cast<int>(from_zigzag(coded - 1));
    if (quality == 4) last_blind_ = density;
    return density;
  }

  /// Like one of the voxels before, like the last of its family, or else in full.
  template <class Offer>
  MaterialId code_like(MaterialId truth, const std::array<MaterialId, 8>& near, int family, const Offer& offer) {
    const std::array<MaterialId, 4> offers{offer(near[1]), offer(near[2]), offer(near[4]), lasts_[family]};
    const int agreement =
        (offers[0] == offers[1] ? 1 : 0) | (offers[0] == offers[2] ? 2 : 0) | (offers[1] == offers[2] ? 4 : 0);
    for (auto each = offers.begin(); each != offers.end(); ++each) {
      if (*each == as_generated || std::find(offers.begin(), each, *each) != each) continue;
      if (ask(coder_, like_chances_[family][each - offers.begin()][agreement], *each == truth))
        return lasts_[family] = *each;
    }
    return lasts_[family] =
               static_cast<MaterialId>(coder_.pick(family == 2 ? as_generated : ground_materials_max, truth));
  }

  Coder& coder_;
  const MaterialId* voxels_;
  std::array<bool, chunk_rows> repeats_{};
  bool repeated_ = false;
  std::array<std::uint8_t, smooth_layer> widths_{};  // Of the last error in each column.
  int last_blind_ = density_inside;
  std::array<MaterialId, 3> lasts_{materials::air, materials::stone, as_generated};
  Chance repeat_chances_[2][2], amid_chances_[sort_count][8], error_chances_[5][6][10], coarse_error_chances_[5][10],
      top_bit_chances_[5][10], like_chances_[3][4][8];
  std::array<Chance, sort_count> sort_chances_[sort_count * sort_count * sort_count][6],
      coarse_sort_chances_[sort_count][6];
};

constexpr std::size_t row_bytes = chunk_side * sizeof(MaterialId);

}  // namespace

void encode_smooth(const DenseChunk& voxels, Buffer& out) {
  RangeEncoder coder(out);
  SmoothModel model(coder, voxels.data());
  for (int row = 0, first = 0; row < chunk_rows; ++row, first += chunk_side) {
    if (row > 0 && model.row_repeats(row, std::memcmp(&voxels[first], &voxels[first - chunk_side], row_bytes) == 0))
      continue;
    for (int index = first; index < first + chunk_side; ++index) model.code(index, voxels[index]);
  }
  coder.finish();
}

bool decode_smooth(Bytes body, DenseChunk& out) {
  RangeDecoder coder(body);
  SmoothModel model(coder, out.data());
  for (int row = 0, first = 0; row < chunk_rows; ++row, first += chunk_side) {
    if (row > 0 && model.row_repeats(row, false)) {
      std::memcpy(&out[first], &out[first - chunk_side], row_bytes);
      continue;
    }
    for (int index = first; index < first + chunk_side; ++index) out[index] = model.code(index, 0);
  }
  return coder.finished();
}

}  // namespace worldhold::codec
