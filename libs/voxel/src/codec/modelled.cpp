#include <memory>

#include "forms.hpp"
#include "voxel_model.hpp"

namespace worldhold::codec {
namespace {

/// A chunk as a 32 x 32 picture of rows, each a copy of an earlier one or spelled out by the voxel model.
class RowModel {
 public:
  explicit RowModel(std::size_t palette_size) : voxels_(palette_size) { pool_[0].cells.fill(0); }

  /// `survey` is null for a decoder.
  template <class Coder>
  [[gnu::always_inline]] void code(Coder& coder, const Survey* survey) {
    for (int at = 0; at < chunk_rows; ++at) {
      const int z = at % chunk_side;
      const bool has_below = at >= chunk_side;
      const int under = at - chunk_side;
      const RowId north = z > 0 ? ids_[at - 1] : has_below ? ids_[under] : 0;
      const RowId below = has_below ? ids_[under] : north;
      const RowId below_north = has_below && z > 0 ? ids_[under - 1] : below;
      const RowId below_south = has_below && z + 1 < chunk_side ? ids_[under + 1] : below;
      const int wanted = Coder::encodes ? survey->row_at[at] : 0;
      const Entry* truth = Coder::encodes ? survey->rows[wanted].voxels() : pool_[0].voxels();
      const auto is_wanted = [&](RowId id) { return Coder::encodes && equal_bits(pool_[id].voxels(), truth) == ~0U; };

      RowId& follower = followers_[north];
      const int shape = (north == below ? 1 : 0) | (north == below_north ? 2 : 0) | (below == below_south ? 4 : 0) |
                        (below == below_north ? 8 : 0) | (z > 1 && north == ids_[at - 2] ? 16 : 0);
      RowId id = 0;
      if (ask(coder, is_north_[shape][follower == north], is_wanted(north))) {
        id = north;
      } else if (below != north && ask(coder, is_below_[shape][follower == below], is_wanted(below))) {
        id = below;
      } else if (follower != north && follower != below && follower != 0 &&
                 ask(coder, is_follower_[far_], is_wanted(follower))) {
        id = follower;
        far_ = 1;
      } else if (ask(coder, is_earlier_[far_], Coder::encodes && latest_[wanted] != 0 && worth_copying(truth))) {
        id = static_cast<RowId>(coder.pick(pooled_, latest_[wanted]));
        far_ = 2;
      } else {
        id = static_cast<RowId>(pooled_++);
        const RowsAround around{pool_[north].voxels(), pool_[below].voxels(), pool_[below_north].voxels(),
                                pool_[below_south].voxels(), !has_below || z == 0};
        voxels_.code_row(coder, around, truth, pool_[id].voxels());
        pool_[id].repeat_ends();
        far_ = 0;
      }
      if (Coder::encodes) latest_[wanted] = id;
      ids_[at] = follower = id;
    }
  }

  bool used_whole_palette() const { return voxels_.used_whole_palette(); }

  /// Ends the model's use.
  void unpack(const Palette& palette, DenseChunk& out) {
    for (std::uint32_t id = 0; id < pooled_; ++id) {
      Entry* row = pool_[id].voxels();
      for (int x = 0; x < chunk_side; ++x) row[x] = palette[row[x]];
    }
    for (int at = 0; at < chunk_rows; ++at) {
      std::memcpy(out.data() + at * chunk_side, pool_[ids_[at]].voxels(), chunk_side * sizeof(MaterialId));
    }
  }

 private:
  using RowId = std::uint16_t;

  /// A plain row is cheaper to spell out than to point at.
  static bool worth_copying(const Entry* row) { return std::popcount(~equal_bits(row, row - 1)) >= 6; }

  VoxelModel voxels_;
  std::array<Row, chunk_rows + 2> pool_;  // Row 0 is all entry 0; the last takes what the one before overruns.
  std::uint32_t pooled_ = 1;
  std::array<RowId, chunk_rows> ids_;
  std::array<RowId, chunk_rows + 1> followers_{};  // What last lay south of each row.
  std::array<RowId, chunk_rows> latest_{};         // For the encoder: each surveyed row's id.
  int far_ = 0;
  Chance is_north_[32][2], is_below_[32][2], is_follower_[3], is_earlier_[3];
};

}  // namespace

void encode_modelled(const Survey& survey, Buffer& out) {
  RangeEncoder coder(out);
  std::make_unique<RowModel>(survey.palette.size())->code(coder, &survey);
  coder.finish();
}

bool decode_modelled(Bytes body, const Palette& palette, DenseChunk& out) {
  RangeDecoder coder(body);
  const auto model = std::make_unique<RowModel>(palette.size());
  model->code(coder, nullptr);
  model->unpack(palette, out);
  return coder.finished() && model->used_whole_palette();
}

}  // namespace worldhold::codec
