#include <memory>

#include "forms.hpp"
#include "row_matcher.hpp"
#include "voxel_model.hpp"

namespace worldhold::codec {
namespace {

/// A chunk as a 32 x 32 picture of rows, each a copy of an earlier one or spelled out by the voxel model.
class RowModel {
 public:
  explicit RowModel(std::size_t palette_size) : voxels_(palette_size) {
    pool_[0].cells.fill(0);
    for (unsigned near = 0; near < 4; ++near) {
      copy_coarse_[0][near] = copy_coarse_[1][near] = Chance::leaning(std::popcount(near));
      copy_coarse_[2][near] = Chance::leaning(std::popcount(near) + 3);
    }
  }

  /// `truth` is null for a decoder.
  template <class Coder>
  [[gnu::always_inline]] void code(Coder& coder, const RowMatcher* truth) {
    bool repeated = false;
    for (int first = 0; first < chunk_rows; first += chunk_side) {
      repeated = first > 0 && ask(coder, layer_[repeated ? 1 : 0], Coder::encodes && truth->repeats_layer(first));
      if (repeated) {
        std::copy_n(&ids_[first - chunk_side], chunk_side, &ids_[first]);
      } else {
        for (int at = first; at < first + chunk_side; ++at) code_row(coder, truth, at);
      }
    }
  }

  bool used_whole_palette() const { return voxels_.used_whole_palette(); }

  void unpack(const Palette& palette, DenseChunk& out) const {
    std::array<std::uint16_t, chunk_rows + 1> first_at;
    first_at.fill(chunk_rows);
    const MaterialId* materials = palette.data();
    for (int at = 0; at < chunk_rows; ++at) {
      MaterialId* to = &out[at * chunk_side];
      if (std::uint16_t& first = first_at[ids_[at]]; first < at) {
        std::memcpy(to, &out[first * chunk_side], chunk_side * sizeof *to);
      } else {
        first = static_cast<std::uint16_t>(at);
        const Entry* entries = pool_[ids_[at]].voxels();
#pragma GCC unroll 32
        for (int x = 0; x < chunk_side; ++x) to[x] = materials[entries[x]];
      }
    }
  }

 private:
  /// Spelled-out rows are numbered from 1. Row 0 is all entry 0, and stands in for what lies before the chunk.
  using RowId = std::uint16_t;
  /// The rows that are offered, in order; also their bits in a set of votes.
  enum Offer { north_offer, below_offer, echo_offer, follower_offer, offer_count };

  template <class Coder>
  [[gnu::always_inline]] void code_row(Coder& coder, const RowMatcher* truth, int at) {
    const int z = at % chunk_side;
    const int under = at - chunk_side;
    const RowId north = z > 0 ? ids_[at - 1] : under >= 0 ? ids_[under] : 0;
    const RowId below = under >= 0 ? ids_[under] : north;
    const RowId below_north = under >= 0 && z > 0 ? ids_[under - 1] : below;
    const RowId below_south = under >= 0 && z + 1 < chunk_side ? ids_[under + 1] : below;
    const int shape = (north == below_north ? 1 : 0) | (below == below_south ? 2 : 0) | (below == below_north ? 4 : 0);
    const Entry* wanted = Coder::encodes ? truth->row(at) : pool_[0].voxels();
    RowId& follower = followers_[north];
    const VoxelLanes offers{north, below, echo_distance_ > 0 ? ids_[at - echo_distance_] : north,
                            follower != 0 ? follower : north};

    RowId& id = ids_[at];
    if (code_offers(coder, offers, shape, wanted, id)) {
      // The row is one of those offered.
    } else if (const int distance = Coder::encodes ? truth->distance_to_copy(at) : 0;
               at > 0 && ask(coder, far_copy_[winners_ == 0 ? 0 : 1], distance != 0)) {
      echo_distance_ = static_cast<int>(coder.pick(at, distance - 1)) + 1;
      id = ids_[at - echo_distance_];
      winners_ = 1U << echo_offer;
    } else {
      id = pooled_++;
      voxels_.code_row(coder, {pool_[north].voxels(), pool_[below].voxels(), pool_[below_south].voxels()}, wanted,
                       pool_[id].voxels());
      pool_[id].repeat_ends();
      winners_ = 0;
    }
    follower = id;
  }

  /// Asks of each different offer, starting with those that were right for the last row.
  template <class Coder>
  [[gnu::always_inline]] bool code_offers(Coder& coder, VoxelLanes offers, int shape, const Entry* wanted, RowId& id) {
    constexpr std::uint32_t all = (1U << offer_count) - 1;
    for (std::uint32_t left = all; left != 0;) {
      const std::uint32_t offer = offers[std::countr_zero((left & winners_) != 0 ? left & winners_ : left)];
      const std::uint32_t votes = lane_bits(offers == in_every_lane(offer)) & all;
      left &= ~votes;
      const int form = (votes & winners_) != 0 ? 2 : winners_ != 0 ? 1 : 0;
      if (ask(coder, copy_[form][votes][shape], copy_coarse_[form][votes & 3],
              Coder::encodes && equal_bits(pool_[offer].voxels(), wanted) == ~0U)) {
        id = offer;
        winners_ = votes;
        return true;
      }
    }
    return false;
  }

  VoxelModel voxels_;
  std::array<Row, chunk_rows + 2> pool_;  // The last takes what the voxel model writes past the one before.
  RowId pooled_ = 1;
  std::array<RowId, chunk_rows> ids_;
  std::array<RowId, chunk_rows + 1> followers_{};  // What last lay south of each row.
  int echo_distance_ = 0;                          // That of the last far copy.
  std::uint32_t winners_ = 1U << north_offer;      // The offers that were right for the last row.
  Chance layer_[2], copy_[3][1 << offer_count][8], copy_coarse_[3][4];
  Chance far_copy_[2]{Chance::leaning(0), Chance::leaning(0)};
};

}  // namespace

void encode_modelled(const Survey& survey, Buffer& out) {
  RangeEncoder coder(out);
  const RowMatcher truth(survey);
  std::make_unique<RowModel>(survey.palette.size())->code(coder, &truth);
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
