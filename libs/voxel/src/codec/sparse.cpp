#include <algorithm>
#include <bit>

#include "forms.hpp"
#include "worldhold/voxel/lanes.hpp"

namespace worldhold::codec {
namespace {

/// The first voxel of the row that most of the chunk repeats, if one does (Boyer and Moore's majority vote).
Entry background_of(const Survey& survey) {
  int leader = 0;
  int lead = 0;
  for (const int row : survey.row_at) {
    if (lead == 0) leader = row;
    lead += row == leader ? 1 : -1;
  }
  return survey.rows[leader].voxels()[0];
}

}  // namespace

bool encode_sparse(const Survey& survey, std::size_t bytes_max, Buffer& out) {
  const std::size_t start = out.size();
  const Entry background = background_of(survey);
  ByteWriter writer(out);
  writer.varint(background);
  int listed_to = 0;
  int blank_row = -1;
  for (int row = 0; row < chunk_rows; ++row) {
    if (survey.row_at[row] == blank_row) continue;
    const Entry* voxels = survey.rows[survey.row_at[row]].voxels();
    std::uint32_t left = ~equal_bits(voxels, background);
    if (left == 0) blank_row = survey.row_at[row];
    while (left != 0) {
      const int x = std::countr_zero(left);
      const int length = std::countr_one(equal_bits(voxels, voxels[x]) >> x);
      writer.varint(row * chunk_side + x - listed_to + 1);
      writer.varint((length - 1) * survey.palette.size() + voxels[x]);
      if (out.size() - start >= bytes_max) return false;
      listed_to = row * chunk_side + x + length;
      left &= ~(UINT32_MAX >> (chunk_side - x - length));
    }
  }
  writer.varint(0);
  return true;
}

bool decode_sparse(Bytes body, const Palette& palette, DenseChunk& out) {
  ByteReader reader(body);
  const VoxelLanes background = VoxelLanes{} + palette[static_cast<std::size_t>(reader.varint(palette.size() - 1))];
  for (int i = 0; i < chunk_volume; i += voxel_lanes) save_lanes(out.data() + i, background);
  std::size_t at = 0;
  while (const auto step = static_cast<std::size_t>(reader.varint(chunk_volume))) {
    const auto run = static_cast<std::size_t>(reader.varint(chunk_side * palette.size() - 1));
    const std::size_t length = run / palette.size() + 1;
    at += step - 1;
    if (at + length > chunk_volume) return false;
    std::fill_n(out.data() + at, length, palette[run % palette.size()]);
    at += length;
  }
  return reader.finished();
}

}  // namespace worldhold::codec
